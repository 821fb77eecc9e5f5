#!/usr/bin/env bash
# Fuzzes parsers with libFuzzer, under ASan and UBSan. An input that fails is kept in build-fuzz/.
#   [SECONDS_EACH=600] tests/fuzz/run.sh [table] [config] [kernel]
set -euo pipefail
# shellcheck source=cmake/build.sh
source "$(dirname "$0")/../../cmake/build.sh"
(($# > 0)) || set -- table config kernel

install_build_packages libgtest-dev clang-14 libclang-rt-14-dev libomp-14-dev
configure build-fuzz -DCMAKE_CXX_COMPILER=clang++-14 -DSHARDGP_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1 -fsanitize=fuzzer-no-link"
cmake --build "$root/build-fuzz" --target shardgp_fuzz
cd "$root/build-fuzz"

mkdir -p corpus/{table,config,kernel}
printf '\0\0\0\0a,b,y\n1.5,"x ""y""\nz",2024-01-31\n# note\n-2e3,NA,2024-02-01T10:00Z\n' >corpus/table/commas
printf '\0\0\0\0Title\r\n\r\na;y\r\nmm;s\r\n1.234,5;1,0D+03\r\n7;8\r\n' >corpus/table/semicolons
printf '\0\0\0\0# a y\n 1 \t2\n3  4\n' >corpus/table/spaces
printf '\0\0\0\0%% note\n#a b y\n#m s kg\n1 2 3\n#4 5 6\nTotal 7 8\n' >corpus/table/comments
printf '\0\0\0\0Probes\n2\neast m\nwet share\n1 2\n3 4\n5 6\n' >corpus/table/gslib
printf '\0\224\6\6note\na,y\n13/01/2024,-99\n,\nMM,1\n14/01/2024,2\nT \260C\n' >corpus/table/options
printf '\0\0\10\200a,y\n20240131,1152921504606846977\n20240201,e\314\201\n' >corpus/table/labels
{ printf '\0\0\0\0' && printf 'a,y\n20240131T083000Z,2\n2024-01-31T08,4\n' | gzip; } >corpus/table/gzip
cp "$root"/configs/*.ini corpus/config
echo "rbf(variance=2, lengthscale=[1,3]) * periodic(period=1, columns=[a]) + (linear + rq(ard=false))" \
  >corpus/kernel/sum
echo "spectral-mixture(components=2) + polynomial(degree=3) * cosine + white" >corpus/kernel/mixture

for parser in "$@"; do
  SHARDGP_PARSER=$parser tests/shardgp_fuzz "corpus/$parser" -max_total_time="${SECONDS_EACH:-600}" \
    -max_len=2000 -timeout=10 -artifact_prefix="$parser-" -verbosity=0 -print_funcs=0 -print_final_stats=1
done
