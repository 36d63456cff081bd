"""The pages besides the bench."""
