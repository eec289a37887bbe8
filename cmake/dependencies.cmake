# Everything comes from the system. Nothing is downloaded.
set(Boost_USE_STATIC_LIBS ${WARPSWEEP_STATIC})
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(CUDAToolkit 12 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)
find_package(cereal REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# Debian 12's CMake package of libzip demands its command-line tools too, so the library is looked up by its files.
find_path(ZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
add_library(warpsweep_zip INTERFACE)
target_include_directories(warpsweep_zip SYSTEM INTERFACE ${ZIP_INCLUDE_DIR})
target_link_libraries(warpsweep_zip INTERFACE ${ZIP_LIBRARY})

add_library(warpsweep_yaml INTERFACE)
if(WARPSWEEP_STATIC)
  find_library(YAML_CPP_ARCHIVE libyaml-cpp.a REQUIRED)
endif()
if(YAML_CPP_ARCHIVE)
  target_link_libraries(warpsweep_yaml INTERFACE ${YAML_CPP_ARCHIVE})
elseif(TARGET yaml-cpp::yaml-cpp)
  target_link_libraries(warpsweep_yaml INTERFACE yaml-cpp::yaml-cpp)
else()
  target_link_libraries(warpsweep_yaml INTERFACE yaml-cpp) # Its name before version 0.8.
endif()

# CUPTI is optional, and is opened at run time. The run path lets the worker find the one that it was built with.
add_library(warpsweep_cupti INTERFACE)
target_include_directories(warpsweep_cupti SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
if(TARGET CUDA::cupti)
  target_include_directories(warpsweep_cupti SYSTEM INTERFACE $<TARGET_PROPERTY:CUDA::cupti,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_options(warpsweep_cupti INTERFACE LINKER:-rpath,$<TARGET_FILE_DIR:CUDA::cupti>)
endif()
find_path(WARPSWEEP_CUPTI_HEADERS cupti.h PATHS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include)

# Libraries from a conda environment or a module stay findable once installed.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Debian has no static fmt or libzip, so a tree for other machines takes the shared ones along.
if(WARPSWEEP_STATIC)
  install(IMPORTED_RUNTIME_ARTIFACTS fmt::fmt LIBRARY DESTINATION lib/warpsweep)
  file(GLOB zip_files ${ZIP_LIBRARY}.*)
  install(FILES ${zip_files} DESTINATION lib/warpsweep)
  set(CMAKE_INSTALL_RPATH $ORIGIN/../lib/warpsweep $ORIGIN/../../lib/warpsweep)
endif()
