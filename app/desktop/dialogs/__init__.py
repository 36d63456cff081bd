"""Dialogs. None of them appears while someone draws."""
