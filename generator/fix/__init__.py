"""`fix`: edits that the compiler has proved, as one patch."""
