find_package(doctest REQUIRED)
include(${doctest_DIR}/doctest.cmake)

# Plugins that misbehave on purpose, one to a file.
file(GLOB fixtures CONFIGURE_DEPENDS fixtures/*.c fixtures/*.cpp fixtures/*.cu)
foreach(source IN LISTS fixtures)
  cmake_path(GET source STEM name)
  warpsweep_add_plugin(${name} ${source})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
  install(TARGETS ${name} DESTINATION tests/fixtures COMPONENT tests EXCLUDE_FROM_ALL)
endforeach()

# A second library with the name of a plugin above, and another reference. No search finds it there.
warpsweep_add_plugin(twin fixtures/in_place.cpp)
target_compile_definitions(twin PRIVATE FLOOR=0.5F)
set_target_properties(twin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fixtures/aside)
install(TARGETS twin DESTINATION tests/fixtures/aside COMPONENT tests EXCLUDE_FROM_ALL)

add_library(vendor_library MODULE stand_ins/vendor_library.c)
set_target_properties(vendor_library PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fixtures/aside)
install(TARGETS vendor_library DESTINATION tests/fixtures/aside COMPONENT tests EXCLUDE_FROM_ALL)

# What version 1 promises: its files, and a plugin that finds the headers of that version before today's.
warpsweep_add_plugin(promised compatibility/v1/promised.cu)
target_include_directories(promised BEFORE PRIVATE compatibility/v1/include)
set_target_properties(promised PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
install(TARGETS promised DESTINATION tests/fixtures COMPONENT tests EXCLUDE_FROM_ALL)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/compatibility/v1 ${CMAKE_CURRENT_BINARY_DIR}/v1 SYMBOLIC)
install(DIRECTORY compatibility/v1 DESTINATION tests COMPONENT tests EXCLUDE_FROM_ALL)

# The same for what version 1.1 adds.
warpsweep_add_plugin(added compatibility/v1.1/added.cu)
target_include_directories(added BEFORE PRIVATE compatibility/v1.1/include)
set_target_properties(added PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
install(TARGETS added DESTINATION tests/fixtures COMPONENT tests EXCLUDE_FROM_ALL)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/compatibility/v1.1 ${CMAKE_CURRENT_BINARY_DIR}/v1.1 SYMBOLIC)
install(DIRECTORY compatibility/v1.1 DESTINATION tests COMPONENT tests EXCLUDE_FROM_ALL)

# The two programs again, each with one more file, which adds a made-up kind of variant.
function(warpsweep_with_recipes target source path)
  add_executable(${target}_with_recipes ${source} $<TARGET_OBJECTS:${target}>)
  target_link_libraries(${target}_with_recipes PRIVATE $<TARGET_PROPERTY:${target},LINK_LIBRARIES>)
  get_target_property(name ${target} OUTPUT_NAME)
  set_target_properties(${target}_with_recipes PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY recipes/${path})
  install(TARGETS ${target}_with_recipes DESTINATION tests/recipes/${path} COMPONENT tests EXCLUDE_FROM_ALL)
endfunction()
warpsweep_with_recipes(warpsweep_cli recipes/supervisor.cpp bin)
warpsweep_with_recipes(warpsweep_worker recipes/worker.cpp libexec/warpsweep)

add_subdirectory(record/application)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support} $<TARGET_OBJECTS:kernels_on_host>)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC doctest::doctest warpsweep_record warpsweep_export warpsweep_report warpsweep_slurm warpsweep_worker_timing warpsweep_worker_probes)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_compile_options(test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)
target_precompile_headers(test_support PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/support/sandbox.hpp>)

function(warpsweep_test_program name main)
  add_executable(${name} ${main} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support)
  target_precompile_headers(${name} REUSE_FROM test_support)
  warpsweep_unite_folders(${name})
  install(TARGETS ${name} DESTINATION tests COMPONENT tests EXCLUDE_FROM_ALL)
endfunction()
set_source_files_properties(support/doctest.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

file(GLOB_RECURSE cpu_tests CONFIGURE_DEPENDS *_test.cpp)
file(GLOB_RECURSE gpu_tests CONFIGURE_DEPENDS *_gpu_test.cpp)
file(GLOB benchmarks CONFIGURE_DEPENDS benchmarks/*.cpp benchmarks/*.cu)
list(REMOVE_ITEM cpu_tests ${gpu_tests})
warpsweep_test_program(warpsweep-tests main.cpp ${cpu_tests})
warpsweep_test_program(warpsweep-gpu-tests gpu_main.cpp ${gpu_tests})
warpsweep_test_program(warpsweep-benchmarks ${benchmarks})
target_link_libraries(warpsweep-benchmarks PRIVATE CUDA::nvrtc)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/benchmarks/python ${CMAKE_CURRENT_BINARY_DIR}/python SYMBOLIC)
install(DIRECTORY benchmarks/python DESTINATION tests COMPONENT tests EXCLUDE_FROM_ALL)

# A fuzzer is linked with libFuzzer by scripts/fuzz, and otherwise with a main() that runs its seeds as a test.
foreach(reader IN ITEMS sweep results)
  add_executable(fuzz-${reader} fuzz/${reader}_fuzzer.cpp)
  if(WARPSWEEP_LIBFUZZER)
    target_link_options(fuzz-${reader} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz-${reader} PRIVATE fuzz/seeds_main.cpp)
    add_test(NAME "fuzz: the ${reader} fuzzer passes its seeds"
             COMMAND fuzz-${reader} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/${reader}_seeds)
  endif()
endforeach()
target_sources(fuzz-sweep PRIVATE support/planning.cpp)
target_include_directories(fuzz-sweep PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(fuzz-sweep PRIVATE -O1)
target_link_libraries(fuzz-sweep PRIVATE warpsweep_plan)
target_link_libraries(fuzz-results PRIVATE warpsweep_results)
file(TOUCH ${CMAKE_CURRENT_BINARY_DIR}/scale.cu) # The seeds declare kernels of this source, which is never compiled.

doctest_discover_tests(warpsweep-tests ADD_LABELS 0 PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
doctest_discover_tests(warpsweep-gpu-tests TEST_PREFIX "gpu: " ADD_LABELS 0 PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON)
install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/gpu-suite DESTINATION tests COMPONENT tests EXCLUDE_FROM_ALL)
