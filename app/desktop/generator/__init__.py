"""The generator: symbol tests and degraded copies, with a live preview."""
