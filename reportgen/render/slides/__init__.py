"""Slides: `brevity` shortens a lesson's prose, `deck` cuts the tree into slides, and `page` writes them."""

ENDING = "-slides"  # of the file's stem
