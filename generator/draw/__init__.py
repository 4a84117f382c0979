"""From the graph to a view that fits, and from a view to SVG, DOT or Mermaid."""
