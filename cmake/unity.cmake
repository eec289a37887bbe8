# Most of a file's compile time goes into templates that its neighbours instantiate too. With WARPSWEEP_UNITY, a
# target's .cpp files of one folder are compiled together, so their private names must differ.
function(warpsweep_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WARPSWEEP_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^/.*\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
