#include "linalg/blas_threads.hpp"

#include <array>
#include <cstdint>
#include <mutex>

// Each pair is null unless the process has that BLAS.
extern "C" {
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
[[gnu::weak]] int MKL_Get_Max_Threads();
[[gnu::weak]] void MKL_Set_Num_Threads(int);
[[gnu::weak]] int flexiblas_get_num_threads();
[[gnu::weak]] void flexiblas_set_num_threads(int);
[[gnu::weak]] std::int64_t bli_thread_get_num_threads();
[[gnu::weak]] void bli_thread_set_num_threads(std::int64_t);
}

namespace shardgp::blas {
namespace {

// One library's number of threads.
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

}  // namespace shardgp::blas
