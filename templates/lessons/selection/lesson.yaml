title: Choosing among the terms
summary: Best subsets (up to 15 terms, or 8 for a generalized model) and stepwise selection (up to 100, or 40) by AIC or BIC, and why the p-values afterwards mislead. Not for a quasi family.
families: any
supports: [links]
facts: choosing.selection.Selection
options:
  criterion: {description: What to minimise., choices: [aic, bic], default: aic}
