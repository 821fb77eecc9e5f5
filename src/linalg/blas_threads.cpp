#include "linalg/blas_threads.hpp"

#include <mutex>

// Null with any other BLAS.
extern "C" {
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
}

namespace shardgp::blas {
namespace {

std::mutex mutex;
int holders = 0;
int threads_before = 1;

}  // namespace

OneThread::OneThread() {
  const std::scoped_lock lock(mutex);
  if (holders++ > 0 || openblas_get_num_threads == nullptr) return;
  threads_before = openblas_get_num_threads();
  openblas_set_num_threads(1);
}

OneThread::~OneThread() {
  const std::scoped_lock lock(mutex);
  if (--holders == 0 && threads_before > 1) openblas_set_num_threads(threads_before);
}

}  // namespace shardgp::blas
