title: Deviance, ratios and tests
summary: The deviance, odds or rate ratios with intervals, and Wald and likelihood-ratio tests. Given a hypothesis, only its tests.
families: generalized
supports: [links, vcov]
tests: [z, chisq, t, F]
facts: generalized.deviance.Deviance
options:
  test: {description: Whether to end with the tests of a hypothesis., type: boolean, default: true}
