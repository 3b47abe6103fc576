title: What each variable does
summary: What happens to the response when a variable moves, through logs, curves, interactions and the link.
families: any
supports: [links, vcov]
facts: effects.exercises.EffectExercises
options:
  variable: {description: The variable or variables to describe; by default the first twelve., type: list}
  at:
    description: Variable → the value or values at which to take slopes and to hold it; by default quartiles and medians.
    type: mapping
  level: {description: The level of the intervals; by default 1 − alpha., type: number}
