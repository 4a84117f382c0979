"""Stage 3: answers from the graph. Pure functions; docs/questions.md defines each figure."""
