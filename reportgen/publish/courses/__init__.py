"""Building a course as a site: the whole of it, or some chapters in their places."""
