"""Stage 5, the other way: our pictures inside Doxygen's own pages."""
