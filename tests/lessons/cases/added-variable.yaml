refuses: [intercept-only]
slips:
  python:
    - ["/ (e_x @ e_x)", "/ (e_y @ e_y)"]
  r:
    - ["qr.resid(others, << y >>)", "<< y >>"]
