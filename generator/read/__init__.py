"""Stage 1: from files on disk to plain facts. Nothing here joins one file's facts with another's."""
