"""Seeded noise and distortion, for symbol models and for the items of any domain."""
