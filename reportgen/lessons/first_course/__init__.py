"""A first course: summaries, and the tests that need no model."""
