"""From a value to the bytes of its files. Nothing here sees the graph."""
