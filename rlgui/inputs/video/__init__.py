"""From plain video to tracklets: reading it, finding people, and following them."""
