"""The benchmark portal: its pages and its API. It needs the extra `portal`."""
