"""Formulas: LaTeX as lecturers type it → plain LaTeX → MathML."""
