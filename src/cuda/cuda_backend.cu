// The only code that calls CUDA. Everything runs on the default stream, and so in order.

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <memory>
#include <stdexcept>

#include "backend/backend.hpp"
#include "backend/kernel_leaves.hpp"

namespace shardgp::gpu {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("CUDA failed: ") + cudaGetErrorString(status));
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    throw std::runtime_error("cuSOLVER failed with status " + std::to_string(status));
}

// Neighbouring threads take neighbouring rows, so that their reads of a column are combined.
template <class Work>
__global__ void for_each_pair(Work work, Index rows, Index cols) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= rows) return;
  const Index stride = Index{gridDim.y} * blockDim.y;
  for (Index j = Index{blockIdx.y} * blockDim.y + threadIdx.y; j < cols; j += stride)
    apply(work, i, j);
}

struct Launch {
  Index rows, cols;

  template <class Work>
  void operator()(const Work& work) const {
    constexpr Index warp = 32, block_threads = 256, most_blocks_in_y = 65'535;
    const Index down = std::min(block_threads, (rows + warp - 1) / warp * warp);
    const Index across = block_threads / down;
    const dim3 blocks((rows + down - 1) / down,
                      std::min(most_blocks_in_y, (cols + across - 1) / across));
    for_each_pair<<<blocks, dim3(down, across)>>>(work, rows, cols);
    check(cudaGetLastError());
  }
};

int count_devices() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver));
  if (driver == 0) throw std::runtime_error("no NVIDIA driver is installed");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw std::runtime_error("the NVIDIA driver supports CUDA " + std::to_string(driver / 1000) +
                             ", and the module was built with CUDA " +
                             std::to_string(CUDART_VERSION / 1000));
  }
  if (status != cudaErrorNoDevice) check(status);
  if (count > 0) return count;
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) throw std::runtime_error("no GPU was found");
  throw std::runtime_error(std::string("no GPU was found with CUDA_VISIBLE_DEVICES=") + visible);
}

cublasOperation_t convert(Op op) { return op == Op::plain ? CUBLAS_OP_N : CUBLAS_OP_T; }
double* data(const DeviceView& a) { return pointer_to(a.address); }

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int rank_on_node) : device_(rank_on_node % count_devices()) {
    select();
    int has_pools = 0;
    check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device_));
    if (has_pools == 0) throw std::runtime_error(name() + " does not support CUDA's memory pools");
    // The pool keeps freed memory, since every step allocates the same matrices again.
    cudaMemPool_t pool = nullptr;
    check(cudaDeviceGetDefaultMemPool(&pool, device_));
    std::uint64_t threshold = std::numeric_limits<std::uint64_t>::max();
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    check(cublasCreate(&blas_));
    check(cublasSetAtomicsMode(blas_, CUBLAS_ATOMICS_NOT_ALLOWED));
    check(cusolverDnCreate(&solver_));
    check(cusolverDnSetDeterministicMode(solver_, CUSOLVER_DETERMINISTIC_RESULTS));
  }

  ~CudaBackend() override {
    cudaSetDevice(device_);
    cusolverDnDestroy(solver_);
    cublasDestroy(blas_);
    // A later run in this process then finds the memory free.
    cudaMemPool_t pool = nullptr;
    cudaDeviceSynchronize();
    if (cudaDeviceGetDefaultMemPool(&pool, device_) == cudaSuccess) cudaMemPoolTrimTo(pool, 0);
  }

  std::string name() override {
    return "GPU " + std::to_string(device_) + " (" + properties().name + ")";
  }

  std::string identity() override {
    const cudaUUID_t uuid = properties().uuid;
    return {uuid.bytes, sizeof uuid.bytes};
  }

  double free_bytes() override {
    select();
    std::size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total));
    return static_cast<double>(free);
  }

  Address allocate(Index count) override {
    select();
    void* memory = nullptr;
    const cudaError_t status = cudaMallocAsync(&memory, count * sizeof(double), nullptr);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();  // clears the error
      return Address::none;
    }
    check(status);
    return Address{reinterpret_cast<std::uintptr_t>(memory)};
  }

  void release(Address address) noexcept override {
    cudaSetDevice(device_);
    cudaFreeAsync(pointer_to(address), nullptr);
  }

  void upload(const double* from, DeviceView to) override {
    select();
    check(cudaMemcpy(data(to), from, to.size() * sizeof(double), cudaMemcpyHostToDevice));
  }

  void download(DeviceView from, double* to) override {
    select();
    check(cudaMemcpy(to, data(from), from.size() * sizeof(double), cudaMemcpyDeviceToHost));
  }

  void gemm(double alpha, DeviceView a, Op op_a, DeviceView b, Op op_b, double beta,
            DeviceView c) override {
    select();
    check(cublasDgemm(blas_, convert(op_a), convert(op_b), c.rows, c.cols,
                      op_a == Op::plain ? a.cols : a.rows, &alpha, data(a), a.rows, data(b), b.rows,
                      &beta, data(c), c.rows));
  }

  // Unlike the BLAS's, this trmm writes its result to a matrix of its own.
  void trmm(Side side, DeviceView l, Op op, DeviceView b, DeviceView c) override {
    select();
    check(cublasDtrmm(blas_, side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT,
                      CUBLAS_FILL_MODE_LOWER, convert(op), CUBLAS_DIAG_NON_UNIT, b.rows, b.cols,
                      &one_, data(l), l.rows, data(b), b.rows, data(c), c.rows));
  }

  void syrkx(DeviceView a, DeviceView b, DeviceView c) override {
    select();
    check(cublasDsyrkx(blas_, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, a.rows, a.cols, &one_, data(a),
                       a.rows, data(b), b.rows, &one_, data(c), c.rows));
  }

  void trsm(DeviceView l, DeviceView b) override {
    select();
    check(cublasDtrsm(blas_, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                      CUBLAS_DIAG_NON_UNIT, b.rows, b.cols, &one_, data(l), l.rows, data(b),
                      b.rows));
  }

  // The outcome is an int in device memory, which is kept after the work space.
  bool potrf(DeviceView a) override {
    select();
    int size = 0;
    check(cusolverDnDpotrf_bufferSize(solver_, CUBLAS_FILL_MODE_LOWER, a.rows, data(a), a.rows,
                                      &size));
    const auto free = [](double* memory) { cudaFreeAsync(memory, nullptr); };
    const std::unique_ptr<double, decltype(free)> work(pointer_to(allocate(size + Index{1})), free);
    if (!work) check(cudaErrorMemoryAllocation);
    int* outcome = reinterpret_cast<int*>(work.get() + size);
    check(cusolverDnDpotrf(solver_, CUBLAS_FILL_MODE_LOWER, a.rows, data(a), a.rows, work.get(),
                           size, outcome));
    int failed_pivot = 0;
    check(cudaMemcpy(&failed_pivot, outcome, sizeof failed_pivot, cudaMemcpyDeviceToHost));
    return failed_pivot == 0;
  }

  void run(const Operation& operation, Index rows, Index cols) override {
    select();
    std::visit(Launch{rows, cols}, operation);
  }

 private:
  // Each thread has its own current device, and any thread may call.
  void select() const { check(cudaSetDevice(device_)); }

  [[nodiscard]] cudaDeviceProp properties() const {
    cudaDeviceProp found{};
    check(cudaGetDeviceProperties(&found, device_));
    return found;
  }

  const double one_ = 1;
  int device_;
  cublasHandle_t blas_ = nullptr;
  cusolverDnHandle_t solver_ = nullptr;
};

}  // namespace
}  // namespace shardgp::gpu

shardgp::gpu::Backend* shardgp_open_backend_1(int rank_on_node) {
  return new shardgp::gpu::CudaBackend(rank_on_node);
}
