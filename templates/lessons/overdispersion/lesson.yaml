title: Overdispersion
summary: Whether counts vary more than a Poisson or binomial model allows, and the standard errors and tests corrected for it.
families: [poisson, quasipoisson, binomial, quasibinomial]
supports: [links]
facts: generalized.overdispersion.Overdispersion
