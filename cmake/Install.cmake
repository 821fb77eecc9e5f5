include(CMakePackageConfigHelpers)

if(SHARDGP_PROGRAM)
  # The program writes these from its own option tables.
  set(manuals ${PROJECT_BINARY_DIR}/manuals)
  add_custom_command(OUTPUT ${manuals}/shardgp.1 ${manuals}/shardgp ${manuals}/_shardgp
    COMMAND ${CMAKE_COMMAND} -E make_directory ${manuals}
    COMMAND shardgp manual > ${manuals}/shardgp.1
    COMMAND shardgp completion bash > ${manuals}/shardgp
    COMMAND shardgp completion zsh > ${manuals}/_shardgp
    DEPENDS shardgp COMMENT "Writing the man page and the shells' completion")
  add_custom_target(shardgp_manuals ALL DEPENDS ${manuals}/shardgp.1)

  # In a wheel these land in the environment's bin/ and share/.
  if(SKBUILD)
    set(bin ${SKBUILD_SCRIPTS_DIR})
    set(share ${SKBUILD_DATA_DIR}/share)
    set(man ${share}/man)
  else()
    set(bin ${CMAKE_INSTALL_BINDIR})
    set(share ${CMAKE_INSTALL_DATADIR})
    set(man ${CMAKE_INSTALL_MANDIR})
  endif()
  install(TARGETS shardgp DESTINATION ${bin})
  install(FILES ${manuals}/shardgp.1 DESTINATION ${man}/man1)
  install(FILES ${manuals}/shardgp DESTINATION ${share}/bash-completion/completions)
  install(FILES ${manuals}/_shardgp DESTINATION ${share}/zsh/site-functions)
  install(DIRECTORY jobs configs DESTINATION ${share}/shardgp USE_SOURCE_PERMISSIONS)
endif()
if(TARGET shardgp_cuda)
  if(SKBUILD)
    set(prefix ${SKBUILD_DATA_DIR}/)
  endif()
  install(TARGETS shardgp_cuda DESTINATION ${prefix}${CMAKE_INSTALL_LIBDIR}/shardgp COMPONENT cuda)
endif()
if(SKBUILD)
  return()
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shardgp)
install(TARGETS shardgp_shared EXPORT shardgp INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/shardgp TYPE INCLUDE)
install(EXPORT shardgp NAMESPACE shardgp:: FILE shardgp-targets.cmake DESTINATION ${package_folder})
# A program that was written for one release works with every later one.
write_basic_package_version_file(shardgp-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/shardgp-config.cmake ${PROJECT_BINARY_DIR}/shardgp-config-version.cmake
        DESTINATION ${package_folder})
file(RELATIVE_PATH up_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
foreach(kind LIBDIR INCLUDEDIR)
  file(RELATIVE_PATH relative_${kind} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${kind}})
endforeach()
configure_file(cmake/shardgp.pc.in shardgp.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/shardgp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/shardgp)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/shardgp)

set(CPACK_GENERATOR DEB)
# The CUDA module is left out, since the libraries that it needs seldom come from a package.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ShardGP Unspecified /)
set(CPACK_PACKAGE_NAME shardgp)
set(CPACK_PACKAGE_CONTACT "The ShardGP developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The shardgp command, which trains on large tables over MPI, with its SLURM\njob scripts, and the library for C++, C and Fortran.")
# dpkg-shlibdeps lists the libraries. Beyond those there are mpirun, and Eigen for the headers.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, libeigen3-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, libopenmpi-dev")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
