"""An expression written as Python, R or TeX."""
