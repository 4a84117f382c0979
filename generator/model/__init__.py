"""The frozen graph, which is also graph.json; graph algorithms; and the names of files."""
