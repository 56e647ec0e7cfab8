# Takes the place of the toolchain's rattler-build for recipes with `staging` outputs.
channels:
  - conda-forge
dependencies:
  - rattler-build >=0.58
