"""The rules of the benchmark portal, without its pages."""
