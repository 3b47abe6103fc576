"""Markdown for GitHub, and the Jupyter notebook, whose text is Markdown too."""
