"""What was written for Quarto, R Markdown and bookdown: their front matter, and their projects."""
