"""Where samples come from: tables, motion recordings and simulators."""
