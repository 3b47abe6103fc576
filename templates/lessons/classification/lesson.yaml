title: The model as a classifier
summary: The confusion table at a threshold, the ROC curve and its area, and whether the fitted probabilities are calibrated.
families: [binomial, quasibinomial]
supports: [links, vcov]
facts: generalized.classification.Classification
options:
  threshold: {description: The fitted probability from which a success is predicted., type: number, default: 0.5, min: 0, max: 1}
  bins: {description: "How many groups to judge the calibration in; by default 3 to 10, as the data allow.", type: integer, min: 2, max: 50}
