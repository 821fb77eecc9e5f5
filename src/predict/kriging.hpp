#pragma once

#include "model/kept_rows.hpp"
#include "model/local_gp.hpp"

namespace shardgp {

/// What predicting from nearest neighbours needs. Everything that it refers to must outlive it.
struct KrigingModel {
  const Gp& gp;
  const Vector& values;
  double jitter;
  const NeighbourRule& rule;
  std::shared_ptr<const KdTree> tree;  ///< It must have the neighbours of the queries.

  [[nodiscard]] LocalGp local_gp() const { return {gp, values, jitter, tree->rows().cols()}; }
  /// Finds the neighbours of one query, and conditions `local` on them.
  void condition(const double* query, LocalGp& local, std::vector<Neighbour>& found) const;
};

/// Returns the latent mean and variance at each of the `queries`, given its own neighbours, as the
/// two columns of a matrix. The queries are in the form of a `RowCoder`.
///
/// Queries that lie close together have most of their neighbours in common. Their covariances are
/// computed once, and the common neighbours are eliminated once. That changes only the rounding.
Matrix krige(const KrigingModel& model, const Matrix& queries, int threads);

}  // namespace shardgp
