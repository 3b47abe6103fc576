"""Parses text into nodes: markdown-it-py finds the blocks, and Python-Markdown the emphasis and links."""
