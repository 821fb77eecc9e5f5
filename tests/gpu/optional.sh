#!/usr/bin/env bash
# The program and the library link nothing of CUDA's, and the program finds its module by itself.
#   optional.sh PROGRAM LIBRARY
set -euo pipefail
libraries=$(ldd "$1" "$2")
if grep -E 'lib(cuda|cublas|cusolver|nv)' <<<"$libraries"; then exit 1; fi

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
"$1" generate friedman --rows 50 --out t.csv
status=0
SHARDGP_CUDA_MODULE='' CUDA_VISIBLE_DEVICES='' "$1" train --data t.csv --out run --device cuda 2>err ||
  status=$?
cat err
[[ $status == 64 ]]
grep -qE 'no NVIDIA driver is installed|no GPU was found with CUDA_VISIBLE_DEVICES=' err
