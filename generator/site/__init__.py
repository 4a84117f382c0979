"""Stage 5: the static site. Templates get finished values and never walk the graph."""
