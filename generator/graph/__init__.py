"""The frozen graph, what may be missing from it, and the names of its files."""
