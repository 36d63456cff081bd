"""What every domain shares. No Qt."""
