# Chooses CMAKE_CUDA_ARCHITECTURES unless the user has. CMake's own default is an old GPU, and `native` fails
# on a machine without one, such as a login node.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(
    COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE warpsweep_gpus
    RESULT_VARIABLE warpsweep_no_gpu
    ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" warpsweep_gpus "${warpsweep_gpus}")
  string(REPLACE "." "" warpsweep_gpus "${warpsweep_gpus}")
  list(REMOVE_DUPLICATES warpsweep_gpus)
  if(warpsweep_no_gpu OR NOT warpsweep_gpus)
    # Machine code for Ampere, Ada and Hopper, and PTX that the driver compiles for anything newer.
    set(warpsweep_gpus 80-real 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${warpsweep_gpus}" CACHE STRING "The GPUs to compile for")
endif()
