"""Scoring results against ground truth. None of it needs a workspace."""
