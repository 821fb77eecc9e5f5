#!/usr/bin/env bash
# Makes each kind of package from the last commit, removes the sources and the build, and trains and
# predicts with what is left. Each part compiles the project anew.
#   tests/packages/run.sh [prefix] [wheel] [git] [fetch] [debian]
# debian needs root and debootstrap: it tries the .deb, and then the README's two commands, in a
# minimal Debian system.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
parts=("$@")
((${#parts[@]} > 0)) || parts=(prefix wheel git fetch)
# shellcheck source=tests/packages/common.sh
source "$root/tests/packages/common.sh"
git clone -q "$root" origin
cp -r origin/examples examples

# Leaves an installed prefix and a .deb, and no build folder.
build_once() {
  [[ ! -d prefix ]] || return 0
  git clone -q origin source
  cmake -S source -B source/build -G Ninja -DSHARDGP_TESTS=OFF --log-level=WARNING
  cmake --build source/build >/dev/null
  cmake --install source/build --prefix "$work/prefix" >/dev/null
  (cd source/build && cpack -B "$work")
  rm -rf source
}

check_prefix() {
  build_once
  trains_and_predicts prefix/bin/shardgp
  cmake -S examples -B with-prefix -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
  cmake --build with-prefix >/dev/null
  prints_mean 0.7475 with-prefix/surrogate
  prints_mean 0.9975 "${two_ranks[@]}" with-prefix/ranks
}

# in_new_environment FOLDER REQUIREMENT
in_new_environment() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --no-cache-dir "$2"
  prints_mean 0.7475 "$1/bin/python" examples/surrogate.py
  trains_and_predicts "$1/bin/shardgp"
}

check_wheel() {
  git clone -q origin source
  python3 -m pip wheel --quiet --no-deps --wheel-dir wheels ./source
  rm -rf source
  in_new_environment from-wheel wheels/shardgp-*.whl
}

check_git() { in_new_environment from-git "git+file://$work/origin"; }

check_fetch() {
  mkdir parent
  cat >parent/CMakeLists.txt <<TEXT
cmake_minimum_required(VERSION 3.21)
project(Parent LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(shardgp GIT_REPOSITORY file://$work/origin GIT_TAG $(git -C origin rev-parse HEAD))
FetchContent_MakeAvailable(shardgp)
add_executable(surrogate ../examples/surrogate.cpp)
target_link_libraries(surrogate PRIVATE shardgp::shardgp)
TEXT
  cmake -S parent -B parent/build -G Ninja -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON --log-level=WARNING
  cmake --build parent/build >/dev/null
  prints_mean 0.7475 parent/build/surrogate
}

# inside SYSTEM SCRIPT. The mounts end with the script.
inside() {
  # shellcheck disable=SC2016
  unshare --mount sh -c 'mount -t proc proc "$1/proc" && mount --rbind /dev "$1/dev" &&
    mount --rbind /sys "$1/sys" && exec env -u TMPDIR chroot "$1" bash -euc "$2"' sh "$@"
}

check_debian() {
  build_once
  debootstrap --variant=minbase bookworm with-deb >/dev/null
  cp -a with-deb with-source
  cp shardgp_*.deb origin/tests/packages/common.sh with-deb/root
  inside with-deb 'apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends /root/*.deb >/dev/null'
  "$root/tests/loopback.sh" bash -c "$(declare -f inside); inside with-deb '
    source /root/common.sh; two_ranks[0]=/usr/share/shardgp/jobs/local-mpirun.sh
    trains_and_predicts shardgp'"
  cp -r /usr/local/share/ca-certificates with-source/usr/local/share/ || true # of a site's mirror
  git clone -q origin with-source/root/shardgp
  inside with-source 'cd /root/shardgp; jobs/quickstart.sh; tests/run.sh'
}

for part in "${parts[@]}"; do
  "check_$part"
  echo "$part: passed"
done
