"""Where samples come from: tables, feeds, recordings, footage, public data and simulators."""
