# The application that the tests of `record` run, and the libraries that let it run without a GPU.
set(folder ${PROJECT_BINARY_DIR}/tests/fixtures/application)
configure_file(kernels.cu ${folder}/kernels.cu COPYONLY)
install(FILES kernels.cu DESTINATION tests/fixtures/application COMPONENT tests EXCLUDE_FROM_ALL)
include_directories(${PROJECT_SOURCE_DIR}/tests)
add_library(kernels_on_host OBJECT on_host.cpp)
set_target_properties(kernels_on_host PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(NOT WARPSWEEP_CUPTI_HEADERS)
  return()
endif()

include_directories(SYSTEM ${CUDAToolkit_INCLUDE_DIRS} ${WARPSWEEP_CUPTI_HEADERS})
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})
add_library(stand_in_driver SHARED driver.cpp $<TARGET_OBJECTS:kernels_on_host>)
add_library(stand_in_cupti SHARED ${PROJECT_BINARY_DIR}/core/precompiled.cpp) # It only leads to the one above.
add_executable(recorded_application main.cpp)
target_link_libraries(stand_in_cupti PRIVATE stand_in_driver)
target_link_options(stand_in_cupti PRIVATE LINKER:--no-as-needed)
target_link_libraries(recorded_application PRIVATE stand_in_driver)

# Nothing finds the stand-ins by itself, so the application takes the real driver unless they are preloaded.
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
set_target_properties(stand_in_cupti PROPERTIES OUTPUT_NAME cupti SOVERSION ${CUDAToolkit_VERSION_MAJOR})
set_target_properties(recorded_application PROPERTIES OUTPUT_NAME application)
set_target_properties(
  stand_in_driver stand_in_cupti recorded_application
  PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder}/stand_ins
             RUNTIME_OUTPUT_DIRECTORY ${folder}
             SKIP_BUILD_RPATH ON)
install(TARGETS recorded_application DESTINATION tests/fixtures/application COMPONENT tests EXCLUDE_FROM_ALL)
install(TARGETS stand_in_driver stand_in_cupti DESTINATION tests/fixtures/application/stand_ins COMPONENT tests EXCLUDE_FROM_ALL)
