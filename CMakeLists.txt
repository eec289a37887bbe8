cmake_minimum_required(VERSION 3.25)

include(cmake/architectures.cmake)
project(
  warpsweep
  VERSION 1.2.0
  DESCRIPTION "Checked, timed sweeps of GPU kernels"
  LANGUAGES C CXX CUDA)

option(WARPSWEEP_TESTS "Build the tests and benchmarks" OFF)
option(WARPSWEEP_LIBFUZZER "Link the fuzzers with Clang's libFuzzer" OFF)
option(WARPSWEEP_WERROR "Make warnings errors" OFF)
option(WARPSWEEP_STATIC "Take the libraries along, for a tree that runs on other machines" OFF)
option(WARPSWEEP_UNITY "Compile each folder as one unit, which is quicker at first and slower after an edit" ON)
option(WARPSWEEP_FAMILIES "Build the kernel families that ship with warpsweep" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/warnings.cmake)
include(cmake/dependencies.cmake)
include(cmake/unity.cmake)
include(cmake/warpsweep-plugin.cmake)

add_subdirectory(core)
if(WARPSWEEP_FAMILIES)
  add_subdirectory(plugins)
endif()
if(WARPSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/package.cmake)
