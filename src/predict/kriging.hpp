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
  LocalScale scale;
  std::shared_ptr<const KdTree> tree;  ///< It must have the neighbours of the queries.

  [[nodiscard]] LocalGp local_gp() const { return {gp, values, jitter, tree->rows().cols()}; }
  /// Finds the neighbours of one query, and conditions `local` on them.
  void condition(const double* query, LocalGp& local, std::vector<Neighbour>& found) const;
  /// Returns how the errors of the neighbours that were `found` change a query's variance. It
  /// reorders them, and replaces the matrix of `local`.
  Rescaling rescaling(std::vector<Neighbour>& found, LocalGp& local) const;
  /// Returns the factor on the standard deviation of the query on which `local` is conditioned. It
  /// replaces the matrix of `local`.
  double stretch(std::vector<Neighbour>& found, LocalGp& local) const;
};

/// A query's latent mean and variance given its own neighbours, before that variance is rescaled.
struct Kriged {
  double mean = 0;
  double variance = 0;
  Rescaling rescaling;
};

/// Predicts each of the `queries`, which are in the form of a `RowCoder`.
///
/// Queries that lie close together have most of their neighbours in common. Their covariances are
/// computed once, and the common neighbours are eliminated once. That changes only the rounding.
std::vector<Kriged> krige(const KrigingModel& model, const Matrix& queries, int threads);

}  // namespace shardgp
