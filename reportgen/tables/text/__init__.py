"""Text files: their encoding and separator, and the calls that read them in Python and R."""
