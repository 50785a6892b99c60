"""dshd controls what the model reads in DeepSeek Harness.

The supported interfaces are the command line, the files and the socket. Every Python module is private.
"""

__all__ = ["__version__"]
__version__ = "0.5.0"
