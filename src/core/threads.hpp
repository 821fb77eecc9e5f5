#pragma once

#include <exception>

namespace shardgp {

/// Runs task(0) … task(count − 1), each on its own thread. If any throw, one of the exceptions is
/// rethrown.
template <class Task>
void on_threads(int count, const Task& task) {
  if (count == 1) return task(0);
  std::exception_ptr error;
#pragma omp parallel for num_threads(count) schedule(static, 1)
  for (int thread = 0; thread < count; ++thread) {
    try {
      task(thread);
    } catch (...) {
#pragma omp critical
      error = std::current_exception();
    }
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace shardgp
