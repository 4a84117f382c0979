"""Our pictures inside Doxygen's own pages."""
