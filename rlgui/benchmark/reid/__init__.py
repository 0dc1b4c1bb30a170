"""The experiments of the re-identification paper."""
