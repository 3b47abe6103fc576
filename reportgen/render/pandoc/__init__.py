"""The two things that need pandoc: citations and Word."""

WORD_MARK = "Made by reportgen"  # the comment of a Word file, which is a zip archive
