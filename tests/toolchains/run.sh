#!/usr/bin/env bash
# Builds with other compilers, libraries and MPIs than Debian's defaults, and runs the C++ tests.
#   tests/toolchains/run.sh [gcc|clang|mpich]...
# gcc and clang take everything from conda-forge at its newest, with Open MPI 5, and need micromamba.
# mpich is Debian's build with Debian's MPICH, and compiles each file alone. By default all three run.
set -euo pipefail
# shellcheck source=cmake/build.sh
source "$(dirname "$0")/../../cmake/build.sh"
conda=${SHARDGP_CONDA:-$root/build-conda}

make_conda_environment() {
  [[ -d $conda/conda-meta ]] ||
    micromamba create --yes --quiet --prefix "$conda" --override-channels --channel conda-forge \
      c-compiler cxx-compiler clangxx llvm-openmp cmake ninja 'openmpi>=5' fmt eigen 'hdf5=*=nompi*' \
      libboost-devel libhwy xxhash libsndfile libnetcdf zlib nlopt libutf8proc nlohmann_json openblas gtest fast_float
  # conda-forge has no Random123, which is only headers.
  install_packages librandom123-dev
  ln -sfn /usr/include/Random123 "$conda/include/Random123"
}

# check NAME [CMAKE_OPTION...]
check() {
  local folder=build-$1
  build "$folder" -DSHARDGP_TESTS=ON "${@:2}"
  "$root/$folder/shardgp" --version
  "$root/tests/loopback.sh" ctest --test-dir "$root/$folder" --output-on-failure -j "$(nproc)"
}

# with_conda NAME C_COMPILER CXX_COMPILER
with_conda() (
  make_conda_environment
  export PATH=$conda/bin:$PATH CC=$2 CXX=$3 CMAKE_PREFIX_PATH=$conda
  export LDFLAGS="-Wl,-rpath,$conda/lib"
  "$CXX" --version
  check "$1"
)

(($# > 0)) || set -- gcc clang mpich
install_packages iproute2 make
for toolchain in "$@"; do
  case $toolchain in
  gcc) with_conda gcc gcc g++ ;;
  clang) with_conda clang clang clang++ ;;
  mpich)
    install_build_packages libgtest-dev mpich libmpich-dev
    check mpich -DMPI_EXECUTABLE_SUFFIX=.mpich -DSHARDGP_UNITY=OFF
    ;;
  *) echo "There is no toolchain $toolchain; choose from gcc, clang and mpich." >&2 && exit 64 ;;
  esac
done
