"""From what Doxygen wrote to plain facts. Nothing here joins one file's facts with another's."""
