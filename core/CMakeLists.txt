add_library(warpsweep_sdk INTERFACE)
add_library(warpsweep::sdk ALIAS warpsweep_sdk)
target_include_directories(warpsweep_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/sdk>
                                                   $<INSTALL_INTERFACE:include>)
target_compile_features(warpsweep_sdk INTERFACE cxx_std_20)
# As an option, since CMake knows the feature cuda_std_20 only from 3.25.2 and Debian 12 has 3.25.1.
target_compile_options(warpsweep_sdk INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
target_link_libraries(warpsweep_sdk INTERFACE warpsweep_prebuilt CUDA::cudart_static)
# See sdk/kernel_attributes.cpp.
target_link_options(warpsweep_sdk INTERFACE LINKER:--wrap=cudaFuncSetAttribute,--wrap=cudaFuncSetCacheConfig)
target_link_options(warpsweep_sdk INTERFACE LINKER:-z,lazy) # A plugin that calls the driver then plans without one.
set_target_properties(warpsweep_sdk PROPERTIES EXPORT_NAME sdk)
install(TARGETS warpsweep_sdk EXPORT warpsweep-targets)
install(DIRECTORY sdk/warpsweep DESTINATION include)

# Plugins link this, and those that are compiled on demand have no sanitizer's runtime.
add_library(warpsweep_prebuilt STATIC sdk/prebuilt.cpp sdk/kernel_attributes.cpp)
target_include_directories(warpsweep_prebuilt PRIVATE sdk)
target_link_libraries(warpsweep_prebuilt PRIVATE CUDA::cudart_static)
target_compile_options(warpsweep_prebuilt PRIVATE -O2 -g0 -fno-sanitize=all -fno-lto)
set_target_properties(
  warpsweep_prebuilt
  PROPERTIES EXPORT_NAME prebuilt
             POSITION_INDEPENDENT_CODE ON
             CXX_VISIBILITY_PRESET hidden
             ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpsweep)
install(TARGETS warpsweep_prebuilt EXPORT warpsweep-targets DESTINATION lib/warpsweep)

# A project that fetches warpsweep may have no build type, and the checks would then take many times as long.
add_compile_options($<$<AND:$<OR:$<CONFIG:Release>,$<CONFIG:>>,$<COMPILE_LANGUAGE:CXX>>:-O2>)

# The worker is also linked as a library. A precompiled header suits only one setting, so all of core has this one.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fPIC;-fno-semantic-interposition>" $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fPIC>)

# What all of core and its tests compile with. Parsing the standard headers once halves the build.
add_library(warpsweep_common INTERFACE)
target_link_libraries(warpsweep_common INTERFACE fmt::fmt Boost::headers Threads::Threads)
target_compile_definitions(warpsweep_common INTERFACE WARPSWEEP_VERSION="${PROJECT_VERSION}" BOOST_DLL_USE_STD_FS)
# Without optimisation, fmt 9 switches on -Og by a pragma. That outlasts a precompiled header, and breaks Eigen.
target_compile_options(warpsweep_common INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-DFMT_GCC_PRAGMA(x)=>")
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(warpsweep_precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(warpsweep_precompiled PRIVATE warpsweep_common)
set(headers algorithm chrono cmath deque filesystem fmt/format.h functional map memory optional span sstream
            string unordered_map variant vector)
list(TRANSFORM headers REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
target_precompile_headers(warpsweep_precompiled PRIVATE ${headers})

# A folder of core is a target made of all its sources. USES names the folders whose headers it may include;
# the build stops at any other, which the one include root would otherwise let pass.
function(warpsweep_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "PROGRAM;DESTINATION" "USES;LINKS")
  string(REPLACE / _ target warpsweep_${name})
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp ${name}/*.cu)
  file(GLOB headers CONFIGURE_DEPENDS ${name}/*.hpp)
  add_custom_command(
    OUTPUT ${target}.includes
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${name} "-DALLOWED=${name};${layer_USES}" -P
            ${PROJECT_SOURCE_DIR}/cmake/check-includes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${target}.includes
    DEPENDS ${sources} ${headers}
    COMMENT "Checking what core/${name} includes"
    VERBATIM)
  if(layer_PROGRAM)
    # The build tree is laid out like an installation, since the program finds its parts from its own place.
    add_executable(${target} ${sources} ${target}.includes)
    set(visibility PRIVATE)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${layer_PROGRAM} RUNTIME_OUTPUT_DIRECTORY
                                                                            ${PROJECT_BINARY_DIR}/${layer_DESTINATION})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${layer_PROGRAM})
    install(TARGETS ${target} EXPORT warpsweep-targets DESTINATION ${layer_DESTINATION})
  else()
    add_library(${target} STATIC ${sources} ${target}.includes)
    set(visibility PUBLIC)
  endif()
  list(TRANSFORM layer_USES REPLACE / _)
  list(TRANSFORM layer_USES PREPEND warpsweep_)
  target_include_directories(${target} ${visibility} ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} ${visibility} warpsweep_common ${layer_USES} ${layer_LINKS})
  target_precompile_headers(${target} REUSE_FROM warpsweep_precompiled)
  warpsweep_unite_folders(${target})
endfunction()

# Both processes share these.
warpsweep_layer(model LINKS cereal::cereal)
warpsweep_layer(system USES model)
warpsweep_layer(arrays USES model system LINKS warpsweep_zip)
warpsweep_layer(syntax USES model LINKS warpsweep_yaml)
warpsweep_layer(declared USES model system arrays syntax LINKS nlohmann_json::nlohmann_json)

# The supervisor.
warpsweep_layer(python USES model system LINKS nlohmann_json::nlohmann_json)
warpsweep_layer(search USES model LINKS Eigen3::Eigen)
warpsweep_layer(results USES model system LINKS nlohmann_json::nlohmann_json)
warpsweep_layer(sweep USES model system arrays syntax declared results LINKS nlohmann_json::nlohmann_json)
warpsweep_layer(plan USES model syntax declared search sweep)
warpsweep_layer(compile USES model system arrays syntax declared python)
warpsweep_layer(compile/nvrtc USES model system LINKS ${CMAKE_DL_LIBS} PROGRAM warpsweep-nvrtc DESTINATION libexec/warpsweep)
warpsweep_layer(analysis USES model system results search)
warpsweep_layer(cover USES model syntax analysis)
warpsweep_layer(export USES model system analysis cover)
warpsweep_layer(report USES model system python results analysis)
warpsweep_layer(run USES model system arrays syntax declared python search sweep plan compile results analysis cover)
warpsweep_layer(diff USES model system declared plan compile analysis run)
warpsweep_layer(slurm USES model system syntax sweep plan compile results run)
warpsweep_layer(record USES model system syntax declared sweep compile run LINKS nlohmann_json::nlohmann_json)
warpsweep_layer(cli USES model system syntax declared sweep plan compile results analysis cover export report run diff slurm record
                LINKS Boost::program_options PROGRAM warpsweep DESTINATION bin)

# Every export carries a copy of the code that looks a problem up.
set(lookup_headers cover/lookup_arithmetic.hpp cover/lookup.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lookup_headers} export/lookup.py)
foreach(header IN LISTS lookup_headers)
  file(READ ${header} text)
  string(REGEX MATCH "\nnamespace warpsweep::lookup {\n(.*)\n}  // namespace" text "${text}")
  string(APPEND cpp_lookup "${CMAKE_MATCH_1}")
endforeach()
file(READ export/lookup.py python_lookup)
file(CONFIGURE OUTPUT lookup_texts.cpp @ONLY CONTENT [[
#include "export/lookup_texts.hpp"
const std::string_view warpsweep::cpp_lookup = R"text(@cpp_lookup@)text";
const std::string_view warpsweep::python_lookup = R"text(@python_lookup@)text";
]])
target_sources(warpsweep_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/lookup_texts.cpp)

# The worker. Only these may include CUDA's headers.
warpsweep_layer(worker/gpu USES model system arrays declared sdk LINKS CUDA::cudart_static)
warpsweep_layer(worker/variants USES model system arrays declared sdk worker/gpu LINKS ${CMAKE_DL_LIBS})
warpsweep_layer(worker/problem USES model system arrays declared sdk worker/gpu worker/variants)
warpsweep_layer(worker/timing USES model system worker/gpu worker/problem)
warpsweep_layer(worker/probes USES model system worker/gpu worker/problem LINKS warpsweep_cupti ${CMAKE_DL_LIBS})
warpsweep_layer(worker USES model system arrays worker/gpu worker/variants worker/problem worker/timing worker/probes
                PROGRAM warpsweep-worker DESTINATION libexec/warpsweep)

# The worker again, for Python to load. It leaves out the YAML reader, whose archive may not be fit for a library.
add_library(warpsweep_worker_library MODULE $<TARGET_OBJECTS:warpsweep_worker>)
target_link_libraries(warpsweep_worker_library PRIVATE $<TARGET_PROPERTY:warpsweep_worker,LINK_LIBRARIES>)
target_link_options(warpsweep_worker_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/worker/exports.map)
set_target_properties(warpsweep_worker_library PROPERTIES PREFIX "" OUTPUT_NAME warpsweep-worker LIBRARY_OUTPUT_DIRECTORY
                                                                                 ${PROJECT_BINARY_DIR}/libexec/warpsweep)
set_source_files_properties(syntax/cpp.cpp syntax/mistakes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
install(TARGETS warpsweep_worker_library DESTINATION libexec/warpsweep)

# Takes the place of a missing driver; see worker/variants/library.cpp.
add_library(warpsweep_no_driver MODULE ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_link_options(warpsweep_no_driver PRIVATE LINKER:-soname,libcuda.so.1)
set_target_properties(warpsweep_no_driver PROPERTIES PREFIX "" OUTPUT_NAME no-driver LIBRARY_OUTPUT_DIRECTORY
                                                                           ${PROJECT_BINARY_DIR}/libexec/warpsweep)
install(TARGETS warpsweep_no_driver DESTINATION libexec/warpsweep)

if(WARPSWEEP_CUPTI_HEADERS)
  add_subdirectory(record/agent)
  add_dependencies(warpsweep_cli warpsweep_agent)
endif()

target_include_directories(warpsweep_model SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_include_directories(warpsweep_compile_nvrtc SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_target_properties(warpsweep_compile_nvrtc PROPERTIES ENABLE_EXPORTS ON) # See compile/nvrtc/opened_files.hpp.
add_dependencies(warpsweep_cli warpsweep_worker warpsweep_worker_library warpsweep_compile_nvrtc warpsweep_prebuilt warpsweep_no_driver)
add_executable(warpsweep::warpsweep ALIAS warpsweep_cli)
