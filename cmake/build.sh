# shellcheck shell=bash
# What the project's scripts share: installing missing packages, and building. Source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs those of the named Debian or Ubuntu packages that are missing, if this user can.
# Otherwise it names them and goes on, since environment modules may provide the same.
install_packages() {
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || sudo=(sudo -n)
  if command -v apt-get >/dev/null && "${sudo[@]}" true 2>/dev/null; then
    echo "Installing: ${missing[*]}"
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  else
    cat >&2 <<TEXT
These packages are missing, and this user cannot install them:
    sudo apt-get install ${missing[*]}
On a cluster, load modules for GCC 12, CMake, Open MPI, OpenBLAS, Eigen, HDF5 and Boost instead;
docs/install.md lists the rest. Trying the build with what is here.
TEXT
  fi
}

install_build_packages() {
  local packages
  mapfile -t packages < <(grep -v '^#' "$root/packages.txt")
  install_packages "${packages[@]}" "$@"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$root/$1 generator=()
  shift
  [[ -e $folder/CMakeCache.txt ]] || ! command -v ninja >/dev/null || generator=(-G Ninja)
  cmake -S "$root" -B "$folder" "${generator[@]}" --log-level=WARNING "$@" >/dev/null
}

# build FOLDER [CMAKE_OPTION...]
build() {
  configure "$@"
  echo "Building in $1/"
  cmake --build "$root/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

# Makes build-python/, an environment in which the Python package builds and is tested.
python_environment() {
  local home=$root/build-python wanted=$root/python/requirements.txt
  ! cmp -s "$wanted" "$home/installed.txt" || return 0
  install_packages python3-venv python3-dev
  echo "Installing Python packages into build-python/"
  python3 -m venv "$home" && "$home/bin/pip" install --quiet -r "$wanted" &&
    cp "$wanted" "$home/installed.txt"
}
