"""The static site. `pages` turns the graph into values, and `render` turns a value into bytes."""
