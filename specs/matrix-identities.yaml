title: Verifying matrix identities
appendix: C
data:
  path: ../data/mtcars.csv
  observation: car
  labels: {mpg: {label: fuel economy, unit: mpg}, disp: {label: engine size, unit: cu. in.}}
models:
  line: mpg ~ disp
toc: false
lessons: {hide: [library]}
notation:
  transpose: T
  vectors: underline
  residual-ss: SSE
  regression-ss: SSReg
  total-ss: SST
  p-counts-intercept: true
sections:
  - heading: A line through the cars
  - text: |
      Matrix formulas are easier to trust once they have given an answer that we already know. We try them on
      `{python} len(data)` cars, relating fuel economy (`mpg`, in miles per gallon) to the size of the engine
      (`disp`, in cubic inches).
  - lesson: scatter
  - text: |
      The picture already tells us roughly what the formulas should give.
      [The slope is negative]{claim="models['line'].coef['disp'] < 0"}, and
      [the line would meet the vertical axis between 25 and 35]{claim="25 < models['line'].coef['(Intercept)'] < 35"}.
  - heading: The answer without matrices
  - {lesson: simple-regression, hide: [meaning]}
  - heading: The same answer with matrices
  - {lesson: least-squares, hide: [cross-products]}
  - text: These are the slope and intercept that the sums gave, and the same code would serve for any number of predictors.
  - heading: Two ANOVA tables
  - {lesson: sums-of-squares, hide: [residuals, sums, error-variance], add: [library]}
  - heading: $R^2$ in matrix form
  - {lesson: r-squared, hide: [adjusted, meaning]}
  - text: |
      The library agrees: it reports $R^2 = `{python} models["line"].r_squared`$.

      ::: exercise
      Show that $\hat{\underline\beta}^T X^T \underline y - n\bar y^2 = \sum_i (\hat y_i - \bar y)^2$ for any model with an
      intercept, so that the two formulas for $R^2$ always agree.
      :::

      ::: solution
      Since $X^T \underline e = \underline 0$, we have
      $\hat{\underline\beta}^T X^T \underline y = \hat{\underline y}^T \underline y = \hat{\underline y}^T \hat{\underline y}$.
      One column of $X$ is all ones, so the residuals add up to zero and the fitted values have mean $\bar y$. Hence
      $$\sum_i (\hat y_i - \bar y)^2 = \hat{\underline y}^T \hat{\underline y} - 2\bar y \sum_i \hat y_i + n\bar y^2
      = \hat{\underline\beta}^T X^T \underline y - n\bar y^2.$$
      :::
