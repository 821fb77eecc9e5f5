#include "linalg/blas_threads.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <vector>

#include "core/errors.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"
#include "core/threads.hpp"

// These are weak symbols: each is null unless the process has loaded that BLAS.
extern "C" {
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
[[gnu::weak]] void* blas_memory_alloc(int);  // OpenBLAS
[[gnu::weak]] void blas_memory_free(void*);
[[gnu::weak]] int MKL_Get_Max_Threads();
[[gnu::weak]] void MKL_Set_Num_Threads(int);
[[gnu::weak]] int flexiblas_get_num_threads();
[[gnu::weak]] void flexiblas_set_num_threads(int);
[[gnu::weak]] std::int64_t bli_thread_get_num_threads();
[[gnu::weak]] void bli_thread_set_num_threads(std::int64_t);
}

namespace shardgp::blas {
namespace {

// Limits one BLAS library to a single thread, and restores its thread count later.
template <class Count>
struct ThreadSetting {
  Count (*get)();
  void (*set)(Count);
  Count before = 1;

  void limit() {
    if (get == nullptr || set == nullptr) return;
    before = get();
    set(1);
  }
  void restore() const {
    if (before != 1) set(before);
  }
};

std::mutex mutex;
int holders = 0;
int reserved_threads = 0;
std::array<ThreadSetting<int>, 3> libraries = {
    {{openblas_get_num_threads, openblas_set_num_threads},
     {MKL_Get_Max_Threads, MKL_Set_Num_Threads},
     {flexiblas_get_num_threads, flexiblas_set_num_threads}}};
ThreadSetting<std::int64_t> blis = {bli_thread_get_num_threads, bli_thread_set_num_threads};

}  // namespace

OneThread::OneThread() {
  const std::scoped_lock lock(mutex);
  if (holders++ > 0) return;
  for (auto& library : libraries) library.limit();
  blis.limit();
}

OneThread::~OneThread() {
  const std::scoped_lock lock(mutex);
  if (--holders > 0) return;
  for (const auto& library : libraries) library.restore();
  blis.restore();
}

void reserve_address_space(int threads) {
  const std::scoped_lock lock(mutex);
  if (threads <= reserved_threads || std::isinf(address_space_limit())) return;
  constexpr double buffer_bytes = 129 << 20;  // OpenBLAS's largest buffer size (on x86-64)
  constexpr double stack_bytes = 9 << 20;
  const bool is_openblas = blas_memory_alloc != nullptr;
  const double needed =
      (threads - reserved_threads) * (stack_bytes + (is_openblas ? buffer_bytes : 0));
  if (const double left = address_space_left(); needed > left) {
    fail(Fault::options,
         "the program needs {} of address space before it reads any data, and ulimit allows {}; "
         "raise 'ulimit -v'{}",
         size_text(address_space_limit() - left + needed), size_text(address_space_limit()),
         threads > 1 ? ", or use fewer --threads" : "");
  }
  std::vector<void*> buffers(is_openblas ? threads : 0);
  for (void*& buffer : buffers) buffer = blas_memory_alloc(0);
  for (void* buffer : buffers) blas_memory_free(buffer);  // OpenBLAS keeps it for the next call
  on_threads(threads, [](int /*thread*/) {});
  reserved_threads = threads;
}

}  // namespace shardgp::blas
