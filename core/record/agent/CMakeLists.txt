# The library that the driver loads into an application. That may bring its own C++ runtime, so the agent takes one
# along where it can, exports one function, and links nothing else. Nor has the application a sanitizer's runtime.
add_library(warpsweep_agent MODULE launch_calls.cpp libraries.cpp main.cpp memory_blocks.cpp recorder.cpp timing.cpp watch.cpp
                                   ../../system/sockets.cpp)
target_include_directories(warpsweep_agent PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_include_directories(warpsweep_agent SYSTEM PRIVATE ${WARPSWEEP_CUPTI_HEADERS})
target_link_libraries(warpsweep_agent PRIVATE cereal::cereal warpsweep_cupti Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(warpsweep_agent PRIVATE -fno-sanitize=all)
target_link_options(warpsweep_agent PRIVATE -fno-sanitize=all LINKER:--no-undefined LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ WARPSWEEP_HAS_STATIC_RUNTIME)
if(WARPSWEEP_HAS_STATIC_RUNTIME)
  target_link_options(warpsweep_agent PRIVATE -static-libstdc++ LINKER:--gc-sections)
endif()

set_target_properties(
  warpsweep_agent
  PROPERTIES PREFIX ""
             OUTPUT_NAME warpsweep-agent
             UNITY_BUILD ${WARPSWEEP_UNITY}
             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/warpsweep)
install(TARGETS warpsweep_agent DESTINATION libexec/warpsweep)
