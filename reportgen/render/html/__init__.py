"""The web page, which the PDF prints too."""
