#pragma once

namespace shardgp::blas {

/// ShardGP's threads each take their own tiles, so the BLAS must not start more. While any of
/// these lives, OpenBLAS, MKL, BLIS and FlexiBLAS use one thread. They then get back what they had,
/// since the setting belongs to the whole process, which may be someone else's program.
class OneThread {
 public:
  OneThread();
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread();
};

/// Under `ulimit -v`, OpenBLAS tries for ever to map a working buffer that does not fit. So this
/// maps the buffers and stacks of `threads` threads now, or refuses. Without such a limit it does
/// nothing.
void reserve_address_space(int threads);

}  // namespace shardgp::blas
