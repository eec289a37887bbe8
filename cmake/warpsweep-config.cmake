# find_package(warpsweep) gives warpsweep_add_plugin(), the target warpsweep::sdk and the program warpsweep::warpsweep.
include(CMakeFindDependencyMacro)
include(${CMAKE_CURRENT_LIST_DIR}/architectures.cmake)
enable_language(CXX CUDA)
find_dependency(CUDAToolkit 12)
include(${CMAKE_CURRENT_LIST_DIR}/warpsweep-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/warpsweep-plugin.cmake)
