"""Finding a file, and reading each format other than text."""
