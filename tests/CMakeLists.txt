include(GoogleTest)

add_executable(shardgp_tests)
shardgp_sources(shardgp_tests unit)
shardgp_sources(shardgp_tests system support)
add_executable(shardgp_simulation programs/simulation.cpp)
target_link_libraries(shardgp_simulation PRIVATE MPI::MPI_CXX)
add_library(shardgp_host_backend MODULE programs/host_backend.cpp)
target_include_directories(shardgp_host_backend PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(shardgp_host_backend PRIVATE LAPACK::LAPACK)
add_dependencies(shardgp_tests shardgp shardgp_simulation shardgp_host_backend)
target_include_directories(shardgp_tests PRIVATE .)
target_include_directories(shardgp_tests SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR} ${SNDFILE_INCLUDE_DIR}
                           ${NETCDF_INCLUDE_DIR} ${ZLIB_INCLUDE_DIR})
target_link_libraries(shardgp_tests PRIVATE
  shardgp_internals GTest::gtest HDF5::HDF5 nlohmann_json::nlohmann_json ${SNDFILE_LIBRARY}
  ${NETCDF_LIBRARY} ${ZLIB_LIBRARY})
target_compile_definitions(shardgp_tests PRIVATE
  SHARDGP_SOURCE="${PROJECT_SOURCE_DIR}"
  SHARDGP_PROGRAM="$<TARGET_FILE:shardgp>"
  SHARDGP_SIMULATION="$<TARGET_FILE:shardgp_simulation>"
  SHARDGP_HOST_BACKEND="$<TARGET_FILE:shardgp_host_backend>"
  SHARDGP_MPIRUN="${MPIEXEC_EXECUTABLE}"
  $<$<BOOL:${SHARDGP_SANITIZE}>:SHARDGP_SANITIZED>)
# The tests' own code does little work, and compiles in half the time this way.
target_compile_options(shardgp_tests PRIVATE -O1)
target_precompile_headers(shardgp_tests PRIVATE <Eigen/Core> <fmt/format.h> <gtest/gtest.h> <filesystem>)
gtest_discover_tests(shardgp_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

# These run once more with the GPU engine. They use its host build, unless SHARDGP_CUDA_MODULE is set.
file(STRINGS gpu/repeated.txt repeated REGEX "^[^#]")
list(JOIN repeated ":" repeated)
gtest_discover_tests(shardgp_tests DISCOVERY_MODE PRE_TEST TEST_PREFIX OnGpu. TEST_FILTER ${repeated}
                     PROPERTIES TIMEOUT 600 ENVIRONMENT SHARDGP_TEST_DEVICE=cuda)
if(TARGET shardgp_cuda)
  add_test(NAME Cuda.TheModuleIsOptional COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu/optional.sh
           $<TARGET_FILE:shardgp> $<TARGET_FILE:shardgp_shared>)
endif()

set(loopback ${CMAKE_CURRENT_SOURCE_DIR}/loopback.sh)
add_test(NAME Layers.DependOneWay COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh)

add_test(NAME Examples.Run COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages/examples.sh
         $<TARGET_FILE:surrogate> $<TARGET_FILE:ranks>)
if(NOT SHARDGP_SANITIZE)
  add_test(NAME Docs.TheTutorialRuns
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial.sh $<TARGET_FILE:shardgp>)
  add_test(NAME Docs.EachMethodSupportsWhatTheTableSays
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/supported.sh $<TARGET_FILE:shardgp>)
  add_test(NAME Packages.AnInstalledPrefixWorks
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages/prefix.sh ${PROJECT_BINARY_DIR})
  add_test(NAME Packages.CAndFortranPredictAsTheCommandDoes
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages/languages.sh ${PROJECT_BINARY_DIR})
  # Both write the build's list of installed files.
  set_tests_properties(Packages.AnInstalledPrefixWorks Packages.CAndFortranPredictAsTheCommandDoes
                       PROPERTIES RESOURCE_LOCK install)
  add_test(NAME Packages.CMakeNamesWhatIsTooOld
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/toolchains/too_old.sh ${CMAKE_COMMAND})
  set_tests_properties(Packages.AnInstalledPrefixWorks PROPERTIES
                       ENVIRONMENT MPIRUN=${MPIEXEC_EXECUTABLE})
endif()
set_tests_properties(Examples.Run PROPERTIES ENVIRONMENT MPIRUN=${MPIEXEC_EXECUTABLE})
if(SHARDGP_PYTHON)
  set(pytest ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python
      SHARDGP=$<TARGET_FILE:shardgp> ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider)
  add_test(NAME Python.All COMMAND ${pytest} ${PROJECT_SOURCE_DIR}/python/tests)
  set_tests_properties(Python.All PROPERTIES COST 100)
endif()

# Only Clang links it; see fuzz/run.sh.
add_executable(shardgp_fuzz EXCLUDE_FROM_ALL fuzz/parsers.cpp)
target_link_libraries(shardgp_fuzz PRIVATE shardgp_internals)
target_link_options(shardgp_fuzz PRIVATE -fsanitize=fuzzer)

add_custom_target(browser-test USES_TERMINAL DEPENDS shardgp
  COMMENT "The reports in headless Chromium"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/browser/run.sh $<TARGET_FILE:shardgp>
          ${PROJECT_BINARY_DIR}/screenshots)
add_custom_target(soak USES_TERMINAL
  COMMENT "200 random kills, each followed by a resume, and 60 random sequences of commands"
  COMMAND ${CMAKE_COMMAND} -E env SHARDGP_TEST_KILLS=200 SHARDGP_TEST_SEQUENCES=60
          ${loopback} $<TARGET_FILE:shardgp_tests> --gtest_filter=Faults.RandomKills*:Sequences.*)
add_custom_target(slurm-test USES_TERMINAL DEPENDS shardgp shardgp_host_backend
  COMMENT "The job scripts on a private two-node SLURM cluster"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm/run.sh $<TARGET_FILE:shardgp>)
