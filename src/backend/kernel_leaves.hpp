#pragma once

#include "backend/elementwise.hpp"

/// The code of the operations on kernels. Like elementwise.hpp, it is for backends alone.
namespace shardgp::gpu {

constexpr double half_turn = 3.141592653589793;

/// One feature's term of s, and its derivatives.
struct Term {
  double value, by_z, by_lengthscale, by_frequency;
};

/// φ(s), and its derivatives.
struct Curve {
  double value, by_s, by_shape;
};

SHARDGP_ON_DEVICE Term term_of(const Leaf& leaf, Index feature, const Points& points, Index i,
                               Index j) {
  const auto column = static_cast<Index>(at(leaf.features, Leaf::column, feature));
  const double inverse = at(leaf.features, Leaf::inverse_lengthscale, feature);
  const double frequency = at(leaf.features, Leaf::frequency, feature);
  const double z = at(points.z, i, column);
  const double x = at(points.x, column, j);
  if (leaf.kind == Leaf::Kind::polynomial) return {z * x, x, 0, 0};
  const double gap = z - x;
  if (leaf.kind == Leaf::Kind::cosine) return {frequency * gap, frequency, 0, gap};
  if (leaf.kind != Leaf::Kind::periodic) {
    const double scaled = gap * inverse;
    return {scaled * scaled, 2 * scaled * inverse, -2 * scaled * scaled * inverse, 0};
  }
  const double angle = half_turn * frequency * gap;
  const double sine = std::sin(angle) * inverse;
  const double slope = 2 * half_turn * sine * std::cos(angle) * inverse;
  return {sine * sine, slope * frequency, -2 * sine * sine * inverse, slope * gap};
}

SHARDGP_ON_DEVICE Curve matern_curve(int order, double s) {
  const double r = std::sqrt(order * s);
  const double decay = std::exp(-r);
  // At r = 0 the infinite slope multiplies differences of exactly 0.
  if (order == 1) return {decay, r > 0 ? -0.5 * decay / r : 0, 0};
  if (order == 3) return {(1 + r) * decay, -1.5 * decay, 0};
  return {(1 + r + r * r * (1.0 / 3)) * decay, (-5.0 / 6) * (1 + r) * decay, 0};
}

SHARDGP_ON_DEVICE Curve curve_of(const Leaf& leaf, const Points& points, Index i, Index j) {
  double s = 0;
  for (Index feature = 0; feature < leaf.features.cols; ++feature)
    s += term_of(leaf, feature, points, i, j).value;
  switch (leaf.kind) {
    case Leaf::Kind::rbf:
    case Leaf::Kind::periodic: {
      const double rate = leaf.kind == Leaf::Kind::rbf ? -0.5 : -2;
      const double value = std::exp(rate * s);
      return {value, rate * value, 0};
    }
    case Leaf::Kind::matern:
      return matern_curve(leaf.order, s);
    case Leaf::Kind::rational_quadratic: {
      const double u = s / (2 * leaf.shape);
      const double logarithm = std::log1p(u);
      const double value = std::exp(-leaf.shape * logarithm);
      return {value, -0.5 * value / (1 + u), value * (u / (1 + u) - logarithm)};
    }
    case Leaf::Kind::cosine:
      return {std::cos(2 * half_turn * s), -2 * half_turn * std::sin(2 * half_turn * s), 0};
    case Leaf::Kind::polynomial: {
      double power = 1;
      for (int degree = 1; degree < leaf.order; ++degree) power *= s + leaf.shape;
      return {power * (s + leaf.shape), leaf.order * power, leaf.order * power};
    }
    case Leaf::Kind::white:
      return {points.is_same && i == j ? 1.0 : 0.0, 0, 0};
    default:
      return {1, 0, 0};
  }
}

SHARDGP_ON_DEVICE void apply(const KernelValues& op, Index i, Index j) {
  const double k = op.leaf.variance * curve_of(op.leaf, op.points, i, j).value;
  double& out = at(op.out, i, j);
  using Mode = KernelValues::Mode;
  out = op.mode == Mode::set ? k : op.mode == Mode::add ? out + k : out * k;
}

SHARDGP_ON_DEVICE void apply(const KernelSlopes& op, Index i, Index part) {
  double by_variance = 0;
  double by_shape = 0;
  for (Index j = part; j < op.dk.cols; j += op.parts.cols) {
    const Curve curve = curve_of(op.leaf, op.points, i, j);
    const double dk = at(op.dk, i, j);
    by_variance += dk * curve.value;
    by_shape += dk * op.leaf.variance * curve.by_shape;
    at(op.ds, i, j) = dk * op.leaf.variance * curve.by_s;
  }
  at(op.parts, i + op.dk.rows * KernelSlopes::by_variance, part) = by_variance;
  at(op.parts, i + op.dk.rows * KernelSlopes::by_shape, part) = by_shape;
}

SHARDGP_ON_DEVICE void apply(const KernelMoments& op, Index i, Index task) {
  const Index feature = task % op.leaf.features.cols;
  const Index part = task / op.leaf.features.cols;
  Term sum{0, 0, 0, 0};
  for (Index j = part; j < op.ds.cols; j += op.parts.cols) {
    const Term term = term_of(op.leaf, feature, op.points, i, j);
    const double ds = at(op.ds, i, j);
    sum.by_z += ds * term.by_z;
    sum.by_lengthscale += ds * term.by_lengthscale;
    sum.by_frequency += ds * term.by_frequency;
  }
  const Index m = op.ds.rows;
  const Index first = i + m * feature * KernelMoments::sum_count;
  at(op.parts, first + m * KernelMoments::by_z, part) = sum.by_z;
  at(op.parts, first + m * KernelMoments::by_lengthscale, part) = sum.by_lengthscale;
  at(op.parts, first + m * KernelMoments::by_frequency, part) = sum.by_frequency;
}

}  // namespace shardgp::gpu
