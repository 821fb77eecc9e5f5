#include "job/trend.hpp"

#include <cmath>
#include <vector>

namespace shardgp {

void Trend::observe(Index step, double objective) {
  for (; step > bins * width; width *= 2) {
    for (Index b = 0; b < bins / 2; ++b) sums.col(b) = sums.col(2 * b) + sums.col(2 * b + 1);
    sums.rightCols(bins / 2).setZero();
  }
  sums.col((step - 1) / width) += Eigen::Vector3d(1, static_cast<double>(step), objective);
}

double Trend::late_gain() const {
  Index end = bins;
  while (end > 0 && sums(0, end - 1) == 0) --end;
  std::vector<Index> late;
  for (Index b = end / 2; b < end; ++b) {
    if (sums(0, b) > 0) late.push_back(b);
  }
  if (late.size() < 3) return INFINITY;
  const Matrix used = sums(Eigen::indexing::all, late);
  const Eigen::ArrayXd weight = used.row(0);
  const auto centred = [&](Index row) -> Eigen::ArrayXd {
    return used.row(row).transpose().array() / weight - used.row(row).sum() / weight.sum();
  };
  const Eigen::ArrayXd x = centred(1);
  const Eigen::ArrayXd y = centred(2);
  const double moment = (weight * x.square()).sum();
  const double slope = (weight * x * y).sum() / moment;
  const double scatter =
      (weight * (y - slope * x).square()).sum() / static_cast<double>(x.size() - 2);
  return (slope - 2 * std::sqrt(scatter / moment)) * static_cast<double>(end * width) / 2;
}

}  // namespace shardgp
