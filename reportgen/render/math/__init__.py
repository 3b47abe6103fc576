"""Turns LaTeX as lecturers type it into plain LaTeX, and that into MathML."""
