# What a derived image adds to its base, under /opt/ucxx-build.
channels:
  - conda-forge
dependencies:
  - gdb  # optional on aarch64
  - pip
  # Runs ucxx-build and gdb's scripts, never a wheel build.
  - python 3.12.*
