title: An interaction
summary: Separate lines or an interaction plot, the simple slopes or effects, and the F-test of the interaction.
facts: factors.exercises.InteractionExercises
options:
  term: {description: "The interaction, such as a:b; by default the first that is not part of a higher one."}
