"""The one Qt canvas, which draws the marks of any domain."""
