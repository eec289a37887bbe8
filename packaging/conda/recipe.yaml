# The conda package. Build it with `rattler-build build --recipe packaging/conda`; see docs/installing.md.
package:
  name: warpsweep
  version: 1.2.0

source:
  path: ../..

build:
  number: 0
  string: cuda${{ cuda_compiler_version | replace(".", "") }}_${{ hash }}_0
  script:
    # Otherwise conda would build for every architecture, or CMake for the GPUs of the machine that builds.
    - export CUDAARCHS="${{ '70' if cuda_compiler_version is startingwith('12') else '75' }}-real;80-real;90"
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX"
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --strip

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ compiler("cuda") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - ninja
  host:
    - cuda-version ${{ cuda_compiler_version }}.*
    - cuda-cudart-dev
    - cuda-cudart-static
    - cuda-cupti-dev
    - cuda-driver-dev
    - cuda-nvrtc-dev
    - cuda-nvtx-dev
    - cereal
    - eigen
    - fmt
    - libboost-devel
    - libzip
    - nlohmann_json
    - xxhash
    - yaml-cpp
  run:
    # Kernels and .cu plugins are compiled when a sweep runs.
    - cuda-nvcc
    - cuda-cudart-static
    - cuda-nvrtc-dev
    - gxx >=12
    # These draw reports.
    - python >=3.10
    - pandas
    - matplotlib-base >=3.6
    - plotly >=5.4
    - jinja2

tests:
  - script:
      - warpsweep run "$PREFIX/share/warpsweep/experiments/quickstart.yaml" --device cpu -o quickstart.csv
      - warpsweep report quickstart.csv
      - warpsweep new demo
      - WARPSWEEP_CACHE=$PWD/cache warpsweep run demo/demo.yaml --device cpu

about:
  summary: Checked, timed sweeps of GPU kernels
