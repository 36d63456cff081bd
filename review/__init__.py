"""What people do with ground truth. No Qt and no SQL."""
