"""What we know of C and C++, whether the code comes from a file or from Doxygen's listing of it."""
