"""The experiments of the verification paper, and ours."""
