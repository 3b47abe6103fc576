"""The processes that documents run in, and the pool that starts, feeds and stops them."""
