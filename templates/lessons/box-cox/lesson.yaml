title: Transforming the response
summary: The Box–Cox profile likelihood for a power of the response, and its interval.
facts: diagnostics.exercises.BoxCoxExercises
options:
  lower: {description: The lowest power to try., type: number, default: -2, min: -10, max: 10}
  upper: {description: The highest power to try., type: number, default: 2, min: -10, max: 10}
