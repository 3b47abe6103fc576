"""The R kernel: `kernel` and `process` on this side, and the .R files inside one Rscript process."""
