"""Markdown → a tree (`parsing`), with the results of its code (`weave`), as one reader sees it (`select`)."""
