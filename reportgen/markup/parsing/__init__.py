"""Text → nodes, once: markdown-it-py finds the blocks, and Python-Markdown the styles of running text."""
