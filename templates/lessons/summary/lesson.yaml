title: The whole fit in one table
summary: The fit in R's layout, and where its numbers come from.
families: any
supports: [links, vcov, instruments]
facts: basics.exercises.SummaryExercises
