title: Sums of squares
summary: Fitted values, residuals, the sums of squares, and the uncorrected and corrected ANOVA tables.
supports: [vcov]
facts: basics.sums_of_squares.SumsOfSquares
