// A backend that runs the GPU engine on the host, over plain BLAS and LAPACK. It does only what
// `Backend` promises, so that code which relies on more fails here too: new memory holds NaN, and
// an operation's pairs run backwards.
//
// Tests make it misbehave through these variables:
//   HOST_BACKEND_DEVICES  how many devices a node has (1)
//   HOST_BACKEND_FREE     the bytes that each claims to have free
//   HOST_BACKEND_LARGEST  the most numbers that one allocation can really have
//   HOST_BACKEND_ERROR    a relative error in each triangular product

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <stdexcept>

#include "backend/backend.hpp"
#include "backend/kernel_leaves.hpp"

extern "C" {
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*);
using TriangularRoutine = void(const char*, const char*, const char*, const char*, const int*,
                               const int*, const double*, const double*, const int*, double*,
                               const int*);
TriangularRoutine dtrmm_, dtrsm_;
void dpotrf_(const char*, const int*, double*, const int*, int*);
}

namespace shardgp::gpu {
namespace {

double setting(const char* name, double otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stod(text);
}

struct Dense {
  explicit Dense(const DeviceView& a) : data(pointer_to(a.address)), rows(a.rows), cols(a.cols) {
    assert(a.size() > 0);
  }
  double* data;
  int rows, cols;
};

void triangular(TriangularRoutine routine, double alpha, Side side, Dense l, Op op, Dense b) {
  assert(l.rows == l.cols && l.rows == (side == Side::left ? b.rows : b.cols));
  const char hand = static_cast<char>(side), transposition = static_cast<char>(op);
  routine(&hand, "L", &transposition, "N", &b.rows, &b.cols, &alpha, l.data, &l.rows, b.data,
          &b.rows);
}

class HostBackend final : public Backend {
 public:
  explicit HostBackend(int rank_on_node) {
    const auto devices = static_cast<int>(setting("HOST_BACKEND_DEVICES", 1));
    if (devices == 0) throw std::runtime_error("no GPU was found");
    device_ = rank_on_node % devices;
  }

  std::string name() override { return "GPU " + identity() + " (host build)"; }
  std::string identity() override { return std::to_string(device_); }
  double free_bytes() override { return setting("HOST_BACKEND_FREE", 1e11); }

  Address allocate(Index count) override {
    assert(count > 0);
    if (static_cast<double>(count) > largest_) return Address::none;
    auto* memory = new double[count];
    std::fill_n(memory, count, NAN);
    return Address{reinterpret_cast<std::uintptr_t>(memory)};
  }
  void release(Address address) noexcept override { delete[] pointer_to(address); }
  void upload(const double* from, DeviceView to) override {
    std::copy_n(from, to.size(), Dense(to).data);
  }
  void download(DeviceView from, double* to) override {
    std::copy_n(Dense(from).data, from.size(), to);
  }

  void gemm(double alpha, DeviceView a, Op op_a, DeviceView b, Op op_b, double beta,
            DeviceView c) override {
    const Dense left(a), right(b), out(c);
    const int inner = op_a == Op::plain ? left.cols : left.rows;
    assert(a.size() == c.rows * inner && b.size() == c.cols * inner);
    assert(inner == (op_b == Op::plain ? b.rows : b.cols));
    const char first = static_cast<char>(op_a), second = static_cast<char>(op_b);
    dgemm_(&first, &second, &out.rows, &out.cols, &inner, &alpha, left.data, &left.rows, right.data,
           &right.rows, &beta, out.data, &out.rows);
  }

  void trmm(Side side, DeviceView l, Op op, DeviceView b, DeviceView c) override {
    assert(b.rows == c.rows && b.cols == c.cols && c.address != b.address &&
           c.address != l.address);
    download(b, Dense(c).data);
    triangular(dtrmm_, 1 + error_, side, Dense(l), op, Dense(c));
  }

  // The BLAS has no such routine.
  void syrkx(DeviceView a, DeviceView b, DeviceView c) override {
    const DeviceView whole{allocate(c.size()), c.rows, c.cols};
    gemm(1, a, Op::plain, b, Op::transposed, 0, whole);
    for (Index j = 0; j < c.cols; ++j) {
      for (Index i = j; i < c.rows; ++i) at(c, i, j) += at(whole, i, j);
    }
    release(whole.address);
  }

  void trsm(DeviceView l, DeviceView b) override {
    triangular(dtrsm_, 1, Side::right, Dense(l), Op::plain, Dense(b));
  }

  // cuSOLVER may use the upper triangle as work space.
  bool potrf(DeviceView a) override {
    const Dense matrix(a);
    int failed_pivot = 0;
    dpotrf_("L", &matrix.rows, matrix.data, &matrix.rows, &failed_pivot);
    for (Index j = 0; j < a.cols; ++j) std::fill_n(&at(a, 0, j), j, NAN);
    return failed_pivot == 0;
  }

  void run(const Operation& operation, Index rows, Index cols) override {
    assert(rows > 0 && cols > 0);
    const auto for_each_pair = [&](const auto& work) {
      for (Index j = cols - 1; j >= 0; --j) {
        for (Index i = rows - 1; i >= 0; --i) apply(work, i, j);
      }
    };
    std::visit(for_each_pair, operation);
  }

 private:
  int device_ = 0;
  double largest_ = setting("HOST_BACKEND_LARGEST", INFINITY);
  double error_ = setting("HOST_BACKEND_ERROR", 0);
};

}  // namespace
}  // namespace shardgp::gpu

shardgp::gpu::Backend* shardgp_open_backend_1(int rank_on_node) {
  return new shardgp::gpu::HostBackend(rank_on_node);
}
