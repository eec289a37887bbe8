# The toolchain in which scripts/build-wheel builds. Its C library is that of manylinux_2_28.
name: warpsweep-wheel
channels:
  - conda-forge
  - nodefaults
dependencies:
  - sysroot_linux-64=2.28
  - gxx_linux-64=13
  - cmake>=3.25
  - ninja
  - cereal
  - eigen
  - fmt
  - boost-cpp=1.78 # There is no static Boost here, and later ones need a newer C++ runtime than the platform has.
  - libzip
  - nlohmann_json
  - xxhash
  - yaml-cpp
  - yaml-cpp-static
  - python>=3.11
  - pip
  - auditwheel
  - patchelf
