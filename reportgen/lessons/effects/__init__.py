"""What each variable does to the response: in sentences, in tables and in plots."""
