"""Camera sessions: two cameras that are ranked one against the other, or a site that is linked."""
