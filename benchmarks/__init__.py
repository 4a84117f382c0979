"""Measures includemap beside Doxygen and Graphviz. docs/measurements.md has the method and the figures."""
