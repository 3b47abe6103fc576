title: Describing the data
summary: Means, spreads, quartiles and counts, with histograms, box plots or bar charts, by group if asked.
model: none
facts: first_course.describe.Describe
options:
  columns: {description: "The columns to describe, or all. By default, those that the models and tests use.", type: list}
  by: {description: A column whose groups are compared.}
  data: {description: The dataset; by default the first.}
