title: A gallery of the lessons
subtitle: Each lesson on data that suit it, with its derivation and its exercises
lessons: {add: [derivation, exercises]}
name-line: false
number-sections: false
toc: false
chapters:
  - part: Looking at data
    chapters: [data.yaml, describe.yaml, scatter.yaml]
  - part: Tests without a model
    chapters: [one-sample.yaml, two-sample.yaml, paired.yaml, proportion.yaml, chi-square.yaml, correlation.yaml]
  - part: Fitting a linear model
    chapters: [simple-regression.yaml, least-squares.yaml, sums-of-squares.yaml, r-squared.yaml, summary.yaml, effects.yaml]
  - part: Tests and intervals
    chapters: [t-test.yaml, f-test.yaml, confidence-intervals.yaml, prediction.yaml]
  - part: Factors and experiments
    chapters: [dummy-coding.yaml, interaction.yaml, anova.yaml, pairwise.yaml, lack-of-fit.yaml]
  - part: Diagnostics
    chapters: [diagnostics.yaml, hat-matrix.yaml, influence.yaml, added-variable.yaml, collinearity.yaml, box-cox.yaml]
  - part: Choosing a model
    chapters: [compare.yaml, selection.yaml, cross-validation.yaml, ridge.yaml, lasso.yaml, regression-table.yaml]
  - part: Simulation and resampling
    chapters: [sampling-distribution.yaml, bootstrap.yaml, permutation.yaml]
  - part: Generalized linear models
    chapters: [irls.yaml, deviance.yaml, classification.yaml, overdispersion.yaml]
  - part: Econometrics
    chapters: [robust-errors.yaml, weighted.yaml, autocorrelation.yaml, instruments.yaml]
