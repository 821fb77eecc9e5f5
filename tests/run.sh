#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Further arguments go to ctest.
#   tests/run.sh [--sanitize] [-R PATTERN]
set -euo pipefail
# shellcheck source=cmake/build.sh
source "$(dirname "$0")/../cmake/build.sh"

folder=build options=()
if [[ ${1:-} == --sanitize ]]; then
  shift
  folder=build-sanitize
  export LSAN_OPTIONS=suppressions=$root/tests/leaks.supp:print_suppressions=0
  # Clang builds and runs sanitised code much faster than GCC. CC and CXX may name other compilers.
  [[ -n ${CXX:-} ]] || install_packages clang libomp-dev libclang-rt-dev
  export CC=${CC:-clang} CXX=${CXX:-clang++}
  options=(-DSHARDGP_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1")
fi
install_build_packages libgtest-dev iproute2 make gfortran pkg-config
if [[ $folder == build ]]; then
  python_environment
  options=(-DSHARDGP_PYTHON=ON -DPython_EXECUTABLE="$root/build-python/bin/python")
fi
build $folder -DSHARDGP_TESTS=ON "${options[@]}"
"$root/tests/loopback.sh" ctest --test-dir "$root/$folder" --output-on-failure -j "$(nproc)" "$@"
