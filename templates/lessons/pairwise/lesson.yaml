title: Comparing every pair of groups
summary: The differences between a factor's levels, with Tukey's intervals and p-values.
options:
  term: {description: The factor; by default the first that is in no interaction.}
  level: {description: The confidence level for all the pairs together; by default 1 − alpha., type: number}
facts: factors.exercises.PairwiseExercises
