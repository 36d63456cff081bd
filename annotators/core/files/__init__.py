"""What all readers and writers share: folders and zips, decoding, finding and copying images."""
