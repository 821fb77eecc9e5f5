#!/usr/bin/env bash
# Configures against a prefix that imitates old libraries. One message must name them all.
#   tests/toolchains/too_old.sh CMAKE
set -euo pipefail
source_folder=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/packages/common.sh
source "$source_folder/tests/packages/common.sh"

mkdir -p old/include/hwy
printf '#define HWY_MAJOR 0\n#define HWY_MINOR 16\n' >old/include/hwy/highway.h
echo 'enum { SF_FORMAT_WAV };' >old/include/sndfile.h
for package in Eigen3:3.3.7 fmt:6.1.2; do
  folder=old/share/cmake/${package%:*}
  mkdir -p "$folder"
  touch "$folder/${package%:*}Config.cmake"
  echo "set(PACKAGE_VERSION ${package#*:})" >"$folder/${package%:*}ConfigVersion.cmake"
done

! "$1" -S "$source_folder" -B build -DCMAKE_PREFIX_PATH="$work/old" -DSHARDGP_PROGRAM=OFF \
  -DSHARDGP_TESTS=OFF >said.txt 2>&1 || fail "CMake accepted the old libraries"
for need in "Eigen 3.4 or later, and found 3.3.7" "fmt 8 or later, and found 6.1.2" \
  "Highway 1.0 or later, and found 0.16" "libsndfile 1.1 or later"; do
  grep -qF "ShardGP needs $need" said.txt || fail "CMake did not name $need: $(<said.txt)"
done
