"""Stage 0: from what the user names to folders that hold Doxygen's output, running Doxygen where there is none."""
