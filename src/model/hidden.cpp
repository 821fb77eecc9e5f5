#include "model/hidden.hpp"

#include "core/random.hpp"
#include "likelihoods/special.hpp"

namespace shardgp {
namespace {

// Makes the rows orthogonal, as many at a time as there are columns, and keeps their lengths.
void decorrelate(Matrix& points) {
  for (Index row = 0; row < points.rows(); ++row) {
    Eigen::RowVectorXd own = points.row(row);
    for (Index other = row - row % points.cols(); other < row; ++other)
      own -= own.dot(points.row(other)) / points.row(other).squaredNorm() * points.row(other);
    const double left = own.norm() / points.row(row).norm();
    if (left > 1e-3) points.row(row) = own / left;
  }
}

}  // namespace

Matrix path_noise(Index latents, Index paths) {
  const Index pairs = paths / 2;
  Matrix noise = Matrix::Zero(latents, paths);
  if (pairs == 0) return noise;
  const auto count = static_cast<double>(paths);
  Vector sizes(pairs);
  for (Index j = 0; j < pairs; ++j)
    sizes[j] = special::normal_quantile((static_cast<double>(j) + 0.5) / count);
  sizes *= std::sqrt(count / 2) / sizes.norm();
  Matrix half(latents, pairs);
  for (Index row = 0; row < latents; ++row) {
    RandomSequence sequence({0, Stream::layers}, row);
    sequence.shuffle(sizes);
    for (double& size : sizes) size *= sequence.uniform() < 0.5 ? -1 : 1;
    half.row(row) = sizes;
  }
  if (paths < most_paths) decorrelate(half);
  noise.leftCols(2 * pairs) << half, -half;
  return noise;
}

}  // namespace shardgp
