#include "support/series.hpp"

#include <numbers>

#include "support/numbers.hpp"

namespace shardgp::test {

Matrix Tones::matrix(Index n) const {
  Vector lags = noise * Vector::Unit(n, 0);
  for (Index lag = 0; lag < n; ++lag) {
    for (const int q : {0, 1}) {
      const double s = std::sqrt(3.0) * lag / lengthscale[q];
      lags[lag] += variance[q] * (1 + s) * std::exp(-s) *
                   std::cos(2 * std::numbers::pi * frequency[q] * lag);
    }
  }
  return Matrix::NullaryExpr(n, n, [&](Index i, Index j) { return lags[std::abs(i - j)]; });
}

Vector Tones::draw(Index n, std::uint64_t seed) const {
  return times(cholesky(matrix(n)), normal_matrix(n, 1, seed));
}

series::Estimates Tones::signal(const Vector& y) const {
  const std::vector<Index> there = present_in(y);
  const Matrix all = matrix(y.size());
  const Matrix cross =
      (all - noise * Matrix::Identity(y.size(), y.size()))(there, Eigen::indexing::all);
  const Matrix weights = solve(all(there, there), cross);
  return {times(weights.transpose(), y(there)),
          all(0, 0) - noise - weights.cwiseProduct(cross).colwise().sum().transpose().array()};
}

series::SavedSeries Tones::model(Index block) const {
  const series::Layout layout{block, 2};
  Vector values(7);
  values << variance[0], variance[1], lengthscale[0], lengthscale[1], frequency[0], frequency[1],
      noise;
  const Vector theta = series::SpectralMixture(layout).parameters().unconstrain(values);
  return {layout, 8000, AudioFormat::float64, 0, {{"y", {}, theta, 1, 0}}};
}

std::vector<Index> present_in(const Vector& y) {
  std::vector<Index> there;
  for (Index i = 0; i < y.size(); ++i) {
    if (!std::isnan(y[i])) there.push_back(i);
  }
  return there;
}

std::string write_sound(const std::string& path, const Matrix& samples, double rate, int depth) {
  std::string warnings;
  const auto writer = audio_writer(path, {rate, samples.cols(), depth}, samples.rows(),
                                   [&](const std::string& line) { warnings += line; });
  writer->open();
  writer->append(writer->encode(Matrix(samples.transpose())));
  writer->commit();
  return warnings;
}

Matrix read_sound(const std::string& path) {
  AudioReader reader(path, [](const std::string& line) { ADD_FAILURE() << line; });
  Matrix samples(reader.format().channels, reader.length());
  reader.read(0, view(samples));
  return samples.transpose();
}

}  // namespace shardgp::test
