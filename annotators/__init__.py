"""What ground truth is, and how it is drawn."""
