"""The facts that each lesson's words and code are chosen by, and what all lessons share."""
