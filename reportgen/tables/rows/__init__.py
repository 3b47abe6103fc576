"""Which rows of a table are observations, and what they may be called."""
