# Added to the toolchain for wheels that need CUDA 12. Conda recipes install their own.
channels:
  - conda-forge
dependencies:
  - cuda-version 12.*
  # Unlike cuda-nvcc, this brings no second gcc.
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-driver-dev
