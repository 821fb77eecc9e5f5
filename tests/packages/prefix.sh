#!/usr/bin/env bash
# Installs a build, moves the prefix, and uses all that is in it.
#   tests/packages/prefix.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1")
tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/packages/common.sh
source "$(dirname "$0")/common.sh"

cmake --install "$build" --prefix "$work/elsewhere" >/dev/null
mv elsewhere "my prefix"
prefix="$work/my prefix"
trains_and_predicts "$prefix/bin/shardgp"
[[ -e $prefix/share/shardgp/jobs/requeue.sbatch && -e $prefix/share/shardgp/configs/regression.ini ]] ||
  fail "the job scripts or configs are missing"
if [[ -e $build/libshardgp_cuda.so ]]; then
  "$tests/gpu/optional.sh" "$prefix/bin/shardgp" "$prefix"/lib*/libshardgp.so >/dev/null ||
    fail "the installed program does not find its CUDA module"
fi

# The examples ask for version 0.1, which a much later release must still satisfy.
sed -i -E 's/"[0-9]+\.[0-9]+\.[0-9]+"/"3.2.0"/' "$prefix"/lib*/cmake/shardgp/shardgp-config-version.cmake

# With other vector instructions than the library's, Eigen allocates in another way.
cmake -S "$prefix/share/doc/shardgp/examples" -B examples -DCMAKE_PREFIX_PATH="$prefix" \
  -DCMAKE_CXX_FLAGS=-march=native -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON >/dev/null
cmake --build examples >/dev/null
prints_mean 0.7475 examples/surrogate
ldd examples/surrogate >libraries.txt
grep -qF "$prefix" libraries.txt || fail "the example does not use the installed library"
! grep libmpi libraries.txt || fail "the library links MPI"

# offers WORD...: what bash offers for the last of the words.
# shellcheck disable=SC1091
source "$prefix/share/bash-completion/completions/shardgp"
offers() {
  COMP_WORDS=(shardgp "$@") COMP_CWORD=$# COMPREPLY=()
  _shardgp shardgp "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}
[[ $(offers pre) == predict ]] || fail "completing a command"
[[ $(offers train --method s) == "svgp sgpr" ]] || fail "completing a method"
[[ $(offers train --optimizer "") == "natural adam" ]] || fail "completing an optimizer"
for command in $(offers ""); do
  mapfile -t seconds < <(offers "$command" "" | xargs -n 1)
  for second in "${seconds[@]}"; do
    words=("$command" ${second:+"$second"})
    offered=" $(offers "${words[@]}" --) "
    for option in $("$prefix/bin/shardgp" "${words[@]}" --help | grep -o '^  --[a-z-]*'); do
      [[ $offered == *" $option "* ]] || fail "bash does not offer ${words[*]} $option"
      grep -qF -- "'${option}[" "$prefix/share/zsh/site-functions/_shardgp" || fail "zsh lacks $option"
      grep -qF -- "${option//-/\\-}\\fR" "$prefix/share/man/man1/shardgp.1" || fail "man lacks $option"
    done
  done
done
