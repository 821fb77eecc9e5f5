#include "support/described_kernel.hpp"
#include <numbers>

namespace shardgp::test {
namespace {

double described_value(const KernelDescription& kernel, const Vector& values, const Vector& a,
                       const Vector& b, bool same) {
  using enum KernelDescription::Kind;
  using std::numbers::pi;
  const auto part = [&](int p) { return described_value(kernel.parts[p], values, a, b, same); };
  const auto scaled = [&](const Vector& gaps) {
    const Vector lengths = kernel.lengthscale.of(values);
    return lengths.size() == 1 ? gaps.norm() / lengths[0] : gaps.cwiseQuotient(lengths).norm();
  };
  const double variance = kernel.variance.of(values).prod();
  const double shape = kernel.shape.of(values).sum();
  const Vector frequency = kernel.frequency.of(values);
  switch (kernel.kind) {
    case sum:
      return part(0) + part(1);
    case product:
      return part(0) * part(1);
    case on_columns:
      return described_value(kernel.parts[0], values, a(kernel.columns), b(kernel.columns), same);
    case rbf:
      return variance * std::exp(-std::pow(scaled(a - b), 2) / 2);
    case matern: {
      const double s = std::sqrt(kernel.order) * scaled(a - b);
      return variance * std::exp(-s) *
             (1 + (kernel.order > 1 ? s : 0) + (kernel.order > 3 ? s * s / 3 : 0));
    }
    case rational_quadratic:
      return variance * std::pow(1 + std::pow(scaled(a - b), 2) / (2 * shape), -shape);
    case periodic:
      return variance *
             std::exp(-2 * std::pow(scaled((pi * frequency.array() * (a - b).array()).sin()), 2));
    case cosine:
      return variance * std::cos(2 * pi * frequency.dot(a - b));
    case polynomial:
      return variance * std::pow(a.dot(b) + shape, kernel.order);
    case constant:
      return variance;
    case white:
      return same ? variance : 0;
  }
  return NAN;
}

}  // namespace

Matrix described_matrix(const KernelDescription& kernel, const Vector& values, const Matrix& a,
                        const Matrix& b, bool same) {
  return Matrix::NullaryExpr(a.rows(), b.rows(), [&](Index i, Index j) {
    return described_value(kernel, values, a.row(i), b.row(j), same && i == j);
  });
}

}  // namespace shardgp::test
