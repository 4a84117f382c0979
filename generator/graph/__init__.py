"""The include graph: its values, its stored form, and how its files are named and found."""
