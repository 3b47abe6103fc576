"""Parses Markdown (`parsing`), fills in the code's results (`weave`), and drops what is hidden (`select`)."""
