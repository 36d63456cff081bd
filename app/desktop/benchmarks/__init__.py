"""The Score page: systems' results against the truth, series of tests, and running a recogniser."""
