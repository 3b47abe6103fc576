"""What a cell means: a number however it is written, a missing value, or a label."""
