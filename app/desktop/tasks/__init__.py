"""The Tasks tab: what an admin does for the benchmark portal."""
