title: Testing slopes in the body fat model
data: ../data/bodyfat.csv
models:
  full: bodyfat ~ Weight + Height + Abdomen
hypotheses:
  weight: Weight = 0
  global: all slopes
  pair: Weight = Abdomen = 0
