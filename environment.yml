# Builds warpsweep without root, CUDA Toolkit included. scripts/quickstart and scripts/test use it by themselves.
name: warpsweep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version>=12.1,<14 # The scripts narrow this to what suits the driver and the GPUs.
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cupti-dev
  - cuda-driver-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - libcublas-dev
  - gxx>=12
  - cmake>=3.25
  - ninja
  - cereal
  - doctest
  - fmt
  - libboost-devel
  - eigen
  - libzip
  - nlohmann_json
  - xxhash
  - yaml-cpp
  - python>=3.10
  - pandas
  - matplotlib-base>=3.6
  - plotly>=5.4
  - jinja2
