# The Python that builds wheels. Its tools are in wheel-tools.in.
channels:
  - conda-forge
dependencies:
  - python 3.13.* *_cp313
  # UCXX's scripts pass --build-constraint.
  - pip >=25.3
