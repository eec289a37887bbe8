# Checks nvcc's version, since CMake would only call an old one "broken". Then chooses CMAKE_CUDA_ARCHITECTURES unless
# the user has: CMake's own default is an old GPU, and `native` fails on a machine without one, such as a login node.

# The architectures that nvcc knows from sm_70 on, oldest first. There are none without an nvcc.
function(warpsweep_known_architectures result)
  separate_arguments(named NATIVE_COMMAND PROGRAM SEPARATE_ARGS "$ENV{CUDACXX}") # Options may follow its path.
  set(nvcc ${CMAKE_CUDA_COMPILER} ${named} nvcc)
  list(GET nvcc 0 nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12)
    message(FATAL_ERROR "warpsweep needs CUDA 12 or later, and ${nvcc} is ${CMAKE_MATCH_1}. Name a newer nvcc in "
                        "CUDACXX, or let scripts/quickstart take one from conda-forge.")
  endif()
  execute_process(COMMAND ${nvcc} --list-gpu-arch OUTPUT_VARIABLE listed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" known "${listed}")
  list(FILTER known EXCLUDE REGEX "^[1-6].$")
  list(SORT known COMPARE NATURAL)
  set(${result} ${known} PARENT_SCOPE)
endfunction()

function(warpsweep_choose_architectures known)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE listed
                  RESULT_VARIABLE no_gpu ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" gpus "${listed}")
  string(REPLACE "." "" gpus "${gpus}")
  if(NOT known)
    set(known 75 ${gpus}) # CMake may still find an nvcc. Every one from CUDA 12 on knows sm_75.
    list(SORT known COMPARE NATURAL)
  endif()
  list(GET known 0 oldest)
  if(no_gpu OR NOT gpus)
    # Machine code runs on the later GPUs of its generation, and the driver compiles the PTX for anything newer.
    set(chosen ${oldest}-real 80-real 90)
    set(gpus "")
  endif()
  foreach(gpu IN LISTS gpus)
    # A GPU that is newer than nvcc gets the PTX of the nearest older one.
    set(nearest "")
    foreach(architecture IN LISTS known)
      if(architecture LESS_EQUAL gpu)
        set(nearest ${architecture})
      endif()
    endforeach()
    list(APPEND chosen ${nearest})
  endforeach()
  if(NOT chosen)
    message(FATAL_ERROR "This machine's GPU is sm_${gpus}. warpsweep needs sm_70 or later, and this nvcc sm_${oldest} "
                        "or later; CUDA 12 still has sm_70. To build for other GPUs, set CMAKE_CUDA_ARCHITECTURES.")
  endif()
  list(REMOVE_DUPLICATES chosen)
  set(CMAKE_CUDA_ARCHITECTURES "${chosen}" CACHE STRING "The GPUs to compile for")
endfunction()

warpsweep_known_architectures(warpsweep_architectures)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  warpsweep_choose_architectures("${warpsweep_architectures}")
endif()
