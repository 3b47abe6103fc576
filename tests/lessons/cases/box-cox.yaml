refuses: [no-intercept, offset, perfect, constant]
slips:
  python:
    - [" - np.log(<< given >>).mean()", ""]
  r:
    - ["qchisq(<< level >>, 1) / 2", "qchisq(<< level >>, 1)"]
