"""One module for each kind of page: its value, and the pure function that makes it."""
