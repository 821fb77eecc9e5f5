#include "model/covariance.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/blas.hpp"

namespace shardgp {

template <class Visit>
void InducingCovariance::for_each_strip(const Vector& values, Visit visit) {
  constexpr Index width = 32;
  const ConstView z = prior_.z(values);
  for (Index first = 0; first < prior_.m; first += width) {
    const Index count = std::min(width, prior_.m - first);
    x_.shape(prior_.d, count) = z.middleRows(first, count).transpose();
    diagonal_.shape(count);
    visit(KernelInputs{values, z, *x_}, first, count);
  }
}

bool InducingCovariance::factorise(const Vector& values, const Vector& nugget, double& jitter,
                                   Matrix& l) {
  l.resize(prior_.m, prior_.m);
  while (true) {
    for_each_strip(values, [&](const KernelInputs& in, Index first, Index count) {
      prior_.kernel->cross(in, columns(view(l), first, count), scratch_);
      prior_.kernel->diagonal(in, *diagonal_, scratch_);
      l.diagonal().segment(first, count) = *diagonal_;
    });
    const double largest = l.diagonal().maxCoeff();
    if (nugget.size() > 0) l.diagonal() += nugget;
    l.diagonal().array() += jitter;
    if (blas::cholesky(view(l))) return true;
    if (!std::isfinite(largest) || jitter > largest) return false;
    jitter = std::max({10 * jitter, 1e-16 * largest, 1e-300});
  }
}

void InducingCovariance::backward(const Vector& values, View dk, Vector& gradient) {
  const View dz = dz_.zeros(prior_.m, prior_.d);
  View by_z = prior_.z(gradient);
  for_each_strip(values, [&](const KernelInputs& in, Index first, Index count) {
    const View dx = dx_.zeros(prior_.d, count);
    prior_.kernel->diagonal(in, *diagonal_, scratch_);
    *diagonal_ = dk.diagonal().segment(first, count);
    prior_.kernel->diagonal_backward(in, *diagonal_, scratch_, {gradient, dz, dx});
    by_z.middleRows(first, count) += dx.transpose();

    dk.diagonal().segment(first, count).setZero();
    prior_.kernel->cross(in, k_.shape(prior_.m, count), scratch_);
    prior_.kernel->cross_backward(in, *k_, columns(dk, first, count), scratch_,
                                  {gradient, dz, no_gradient()});
  });
  // Z is both arguments of the kernel, and by symmetry the two contributions are equal.
  by_z += 2 * dz;
}

}  // namespace shardgp
