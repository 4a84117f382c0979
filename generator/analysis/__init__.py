"""Answers from the graph, as values. wording.py, the reports and the templates put them into words."""
