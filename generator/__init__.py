"""includemap: one include graph, and a site to explore it, from code or Doxygen's output.

The command line is the interface. Only `__version__` is public here.
"""

__version__ = "0.2.0"
__all__ = ["__version__"]
