"""The template language of lessons: its tags, filters, notation and symbols."""
