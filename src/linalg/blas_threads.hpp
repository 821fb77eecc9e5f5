#pragma once

namespace shardgp::blas {

/// Limits OpenBLAS, MKL, BLIS and FlexiBLAS to one thread while any instance exists. ShardGP's
/// threads each work on their own tiles, so the BLAS must not start more. The last instance
/// restores the previous thread counts, since they apply to the whole process, which may be another
/// program that uses ShardGP as a library.
class OneThread {
 public:
  OneThread();
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread();
};

/// Maps the BLAS buffers and the stacks of `threads` threads in advance, or throws if they do not
/// fit in the address space. This is needed because under `ulimit -v` OpenBLAS retries for ever to
/// map a working buffer that does not fit. Without such a limit it does nothing.
void reserve_address_space(int threads);

}  // namespace shardgp::blas
