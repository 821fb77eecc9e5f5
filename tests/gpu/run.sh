#!/usr/bin/env bash
# Runs the GPU engine's tests on this machine's GPU, some again under compute-sanitizer, and then
# the benchmark beside GPyTorch.
#   tests/gpu/run.sh [FOLDER]
# FOLDER holds shardgp, shardgp_tests and libshardgp_cuda.so from a build on another machine. The
# tests that start the program are then left out.
set -euo pipefail
# shellcheck source=cmake/build.sh
source "$(dirname "$0")/../../cmake/build.sh"

folder=$(realpath "${1:-$root/build}")
tests=$folder/shardgp_tests
filter="Gpu.*:$(grep -v '^#' "$root/tests/gpu/repeated.txt" | paste -sd:)"
if (($# == 0)); then
  install_build_packages libgtest-dev
  build build -DSHARDGP_TESTS=ON -DSHARDGP_CUDA=ON
  tests=$folder/tests/shardgp_tests
else
  filter+="-Ranks.*:Faults.*"
fi
export SHARDGP_CUDA_MODULE=${SHARDGP_CUDA_MODULE:-$folder/libshardgp_cuda.so}

SHARDGP_TEST_DEVICE=cuda "$tests" --gtest_brief=1 --gtest_filter="$filter"
# These compare the two devices, and so choose them themselves.
(($# > 0)) || "$tests" --gtest_brief=1 --gtest_filter='Devices.*'
for tool in memcheck initcheck; do
  compute-sanitizer --tool "$tool" --error-exitcode 1 "$tests" --gtest_brief=1 --gtest_filter='Gpu.*'
done
python3 "$root/benchmarks/gpu.py" "$folder/shardgp"
