"""Reads the front matter and the projects of Quarto, R Markdown and bookdown."""
