"""The view in which a member builds one revision from an item and its blind duplicate."""
