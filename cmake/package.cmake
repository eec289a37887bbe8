# What makes an installed tree a CMake package, and an archive. Nothing in it knows its own place.
include(CMakePackageConfigHelpers)

write_basic_package_version_file(warpsweep-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT warpsweep-targets NAMESPACE warpsweep:: DESTINATION lib/cmake/warpsweep)
install(FILES cmake/warpsweep-config.cmake cmake/warpsweep-plugin.cmake cmake/architectures.cmake
              ${PROJECT_BINARY_DIR}/warpsweep-config-version.cmake DESTINATION lib/cmake/warpsweep)
install(DIRECTORY experiments core/template scripts/python DESTINATION share/warpsweep PATTERN __pycache__ EXCLUDE)
install(PROGRAMS scripts/warpsweep-slurm DESTINATION bin)
install(PROGRAMS core/slurm/job.sh DESTINATION libexec/warpsweep)
install(DIRECTORY docs DESTINATION share/doc/warpsweep)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/doc/warpsweep)
# The pages link to these.
install(FILES tests/benchmarks/README.md DESTINATION share/doc/warpsweep/tests/benchmarks)
install(DIRECTORY results/reference DESTINATION share/doc/warpsweep/results FILES_MATCHING PATTERN "*.png")

# The program in the build tree finds these as an installed one does.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/share/warpsweep ${PROJECT_BINARY_DIR}/share/doc/warpsweep)
foreach(name IN ITEMS README.md CHANGELOG.md docs)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${PROJECT_BINARY_DIR}/share/doc/warpsweep/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/core/sdk/warpsweep ${PROJECT_BINARY_DIR}/include/warpsweep SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/core/template ${PROJECT_BINARY_DIR}/share/warpsweep/template SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/experiments ${PROJECT_BINARY_DIR}/share/warpsweep/experiments SYMBOLIC)

file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts/python ${PROJECT_BINARY_DIR}/share/warpsweep/python SYMBOLIC)
configure_file(scripts/warpsweep-slurm bin/warpsweep-slurm COPYONLY)
configure_file(core/slurm/job.sh libexec/warpsweep/job.sh COPYONLY)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
