include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp system/*.cpp)
add_executable(shardgp_tests ${sources})
add_dependencies(shardgp_tests shardgp)
target_include_directories(shardgp_tests PRIVATE .)
target_include_directories(shardgp_tests SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR} ${SNDFILE_INCLUDE_DIR})
target_link_libraries(shardgp_tests PRIVATE
  shardgp_internals GTest::gtest HDF5::HDF5 nlohmann_json::nlohmann_json ${SNDFILE_LIBRARY})
target_compile_definitions(shardgp_tests PRIVATE
  SHARDGP_SOURCE="${PROJECT_SOURCE_DIR}"
  SHARDGP_PROGRAM="$<TARGET_FILE:shardgp>"
  SHARDGP_MPIRUN="${MPIEXEC_EXECUTABLE}")
# The tests' own code does little work, and compiles in half the time this way.
target_compile_options(shardgp_tests PRIVATE -O1)
target_precompile_headers(shardgp_tests PRIVATE <Eigen/Core> <fmt/core.h> <gtest/gtest.h> <filesystem>)
gtest_discover_tests(shardgp_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

set(loopback ${CMAKE_CURRENT_SOURCE_DIR}/loopback.sh)
add_test(NAME Layers.DependOneWay COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh)

add_custom_target(soak USES_TERMINAL
  COMMENT "200 random kills, each followed by a resume"
  COMMAND ${CMAKE_COMMAND} -E env SHARDGP_TEST_KILLS=200
          ${loopback} $<TARGET_FILE:shardgp_tests> --gtest_filter=Faults.RandomKills*)
add_custom_target(slurm-test USES_TERMINAL DEPENDS shardgp
  COMMENT "The job scripts on a private two-node SLURM cluster"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm/run.sh $<TARGET_FILE:shardgp>)
