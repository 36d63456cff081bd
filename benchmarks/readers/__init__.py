"""What the readers make of files that are saved differently, damaged, too large or leading elsewhere."""
