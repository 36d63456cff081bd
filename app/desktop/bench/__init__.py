"""The page on which items are drawn and reviewed."""
