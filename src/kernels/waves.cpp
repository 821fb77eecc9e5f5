#include "kernels/waves.hpp"

#include <boost/math/special_functions/gamma.hpp>

#include "linalg/blas.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace

Waves::Waves(double variance, Index dims, RandomSequence& sequence)
    : frequency(Matrix::Zero(feature_count, dims)),
      amplitude(Vector::Constant(feature_count, std::sqrt(2 * variance))),
      phase(feature_count) {
  for (double& share : phase) share = sequence.uniform();
}

void Waves::spread(const Vector& inverse_lengths, const std::function<double(double)>& radius,
                   RandomSequence& sequence) {
  constexpr double depth = 30;  // In the tail, log u is uniform between −depth and 0.
  for (Index j = 0; j < feature_count; ++j) {
    const bool far = sequence.uniform() < 0.5;
    const double u = far ? std::exp(-depth * sequence.uniform()) : sequence.uniform();
    const double density = 0.5 + (u > std::exp(-depth) ? 0.5 / (depth * u) : 0);
    amplitude[j] /= std::sqrt(density);
    const Vector direction = sequence.normals(frequency.cols()).normalized();
    frequency.row(j) = radius(u) / two_pi * direction.cwiseProduct(inverse_lengths);
  }
}

Matrix Waves::operator()(const ConstView& x, std::span<const Index> /*numbers*/) const {
  Matrix result(feature_count, x.cols());
  blas::gemm(1, frequency, blas::Op::plain, x, blas::Op::plain, 0, view(result));
  simd::waves(amplitude, phase, view(result));
  return result;
}

double gaussian_radius(double tail, Index dims) {
  return std::sqrt(2 * boost::math::gamma_q_inv(static_cast<double>(dims) / 2, tail, InDouble()));
}

double gamma_quantile(double shape, double probability) {
  return boost::math::gamma_p_inv(shape, probability, InDouble());
}

}  // namespace shardgp
