data:
  path: ../../data/warpbreaks.csv
  observation: loom
  factors: {tension: [L, M, H]}
models:
  m: {formula: breaks ~ wool + tension, family: poisson}
sections:
  - overdispersion
