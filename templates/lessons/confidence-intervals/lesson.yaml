title: Confidence intervals
summary: Intervals for the coefficients, singly and by Bonferroni, and the joint ellipse for a pair.
families: any
supports: [links, vcov]
options:
  level: {description: The confidence level; by default 1 − alpha., type: number}
  pair: {description: The two coefficients of the ellipse; by default the first two slopes., type: list}
facts: inference.exercises.ConfidenceIntervalExercises
