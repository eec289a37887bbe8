# warpsweep_add_plugin(<name> <source>...) builds <name>.so, which warpsweep finds in a --plugin-path folder.
function(warpsweep_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE warpsweep::sdk)
  target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>")
  # Without a build type CMake optimises no host code, and a CPU variant would be timed so.
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O3>)
  target_link_options(${name} PRIVATE "LINKER:--exclude-libs,ALL")
  # Hidden symbols keep two plugins in one worker from sharing statics.
  set_target_properties(
    ${name}
    PROPERTIES PREFIX ""
               C_VISIBILITY_PRESET hidden
               CXX_VISIBILITY_PRESET hidden
               CUDA_VISIBILITY_PRESET hidden
               CUDA_RUNTIME_LIBRARY Static)
endfunction()
