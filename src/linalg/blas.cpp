#include "linalg/blas.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

// The Fortran interface, which every BLAS has. The trailing sizes are the strings' lengths.
extern "C" {
using Char = const char*;
using Int = const int*;
using In = const double*;
using Size = std::size_t;
void dgemm_(Char, Char, Int, Int, Int, In, In, Int, In, Int, In, double*, Int, Size, Size);
void dgemv_(Char, Int, Int, In, In, Int, In, Int, In, double*, Int, Size);
void dtrmv_(Char, Char, Char, Int, In, Int, double*, Int, Size, Size, Size);
void dtrsm_(Char, Char, Char, Char, Int, Int, In, In, Int, double*, Int, Size, Size, Size, Size);
void dpotrf_(Char, Int, double*, Int, int*, Size);
void dtrtri_(Char, Char, Int, double*, Int, int*, Size, Size);
void dsyevd_(Char, Char, Int, double*, Int, double*, double*, Int, int*, Int, int*, Size, Size);
[[gnu::weak]] char* openblas_get_config();
}

namespace shardgp::blas {
namespace {

// Fortran takes everything by address. A temporary of this type lives until the call returns.
template <class T>
struct ByAddress {
  T value;
  operator const T*() const { return &value; }  // NOLINT(google-explicit-constructor)
};
ByAddress<int> n(Index count) { return {static_cast<int>(count)}; }
ByAddress<int> stride(const auto& a) { return n(std::max<Index>(1, a.outerStride())); }
ByAddress<char> letter(auto option) { return {static_cast<char>(option)}; }

constexpr double one = 1;

}  // namespace

void gemm(double alpha, const ConstView& a, Op op_a, const ConstView& b, Op op_b, double beta,
          View c) {
  const Index inner = op_a == Op::plain ? a.cols() : a.rows();
  assert(a.size() == c.rows() * inner && b.size() == inner * c.cols());
  if (c.cols() == 1 && inner > 0) {
    dgemv_(letter(op_a), n(a.rows()), n(a.cols()), &alpha, a.data(), stride(a), b.data(), n(1),
           &beta, c.data(), n(1), 1);
  } else {
    dgemm_(letter(op_a), letter(op_b), n(c.rows()), n(c.cols()), n(inner), &alpha, a.data(),
           stride(a), b.data(), stride(b), &beta, c.data(), stride(c), 1, 1);
  }
}

void trmv(const ConstView& l, Op op, View x) {
  dtrmv_("L", letter(op), "N", n(l.rows()), l.data(), stride(l), x.data(), n(1), 1, 1, 1);
}

void trsm(Side side, const Eigen::Ref<const Matrix>& l, Op op, Eigen::Ref<Matrix> b) {
  dtrsm_(letter(side), "L", letter(op), "N", n(b.rows()), n(b.cols()), &one, l.data(), stride(l),
         b.data(), stride(b), 1, 1, 1, 1);
}

bool cholesky(View a) {
  int info = 0;
  dpotrf_("L", n(a.rows()), a.data(), stride(a), &info, 1);
  for (Index j = 1; j < a.cols(); ++j) a.col(j).head(j).setZero();
  return info == 0 && a.diagonal().allFinite();
}

void invert_triangle(View l) {
  int info = 0;
  dtrtri_("L", "N", n(l.rows()), l.data(), stride(l), &info, 1, 1);
}

Vector eigendecompose(View a) {
  const Index order = a.rows();
  Vector values(order);
  Vector work(1 + 6 * order + 2 * order * order);
  std::vector<int> indices(3 + 5 * order);
  int info = 0;
  dsyevd_("V", "L", n(order), a.data(), stride(a), values.data(), work.data(), n(work.size()),
          indices.data(), n(std::ssize(indices)), &info, 1, 1);
  if (info != 0) values.setConstant(NAN);
  return values;
}

void mirror_lower(View a) {
  constexpr Index block = 8;  // one cache line of doubles
  for (Index first = 0; first < a.cols(); first += block) {
    for (Index i = first + 1; i < a.rows(); ++i) {
      for (Index j = first; j < std::min(first + block, i); ++j) a(j, i) = a(i, j);
    }
  }
}

std::string description() {
  return openblas_get_config != nullptr ? openblas_get_config() : "not OpenBLAS";
}

}  // namespace shardgp::blas
