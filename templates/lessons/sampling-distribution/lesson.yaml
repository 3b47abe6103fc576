title: The sampling distribution of an estimate
summary: Estimates from simulated samples against their theory, and how often the confidence interval covers.
facts: resampling.sampling_distribution.SamplingDistribution
options:
  term: {description: The coefficient to follow; by default the first slope.}
  replicates: {description: "The number of samples; by default 10,000, or fewer on large data.", type: integer, min: 50, max: 100000}
  level: {description: The confidence level; by default 1 − alpha., type: number}
