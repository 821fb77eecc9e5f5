#pragma once

#include "engine/device.hpp"
#include "support/numbers.hpp"

namespace shardgp::test {

struct OneChunk final : ChunkRows {
  /// One row of `table` for each row of data: features, the target, and a noise variance.
  explicit OneChunk(const Matrix& table, double weight = 1);
};

/// Features x1, x2, … that are not scaled.
Specification plain_specification(const Design& design, Index features);

/// A small model on random rows that suit its likelihood, at a point away from any optimum.
struct Toy {
  explicit Toy(const Design& design, Index count = 30, Index features = 2, int threads = 1);

  [[nodiscard]] ObjectiveValue evaluate(ModelState& at, Derivatives derivatives = Derivatives::all,
                                        Precision precision = Precision::float64);
  /// For any method with inducing points.
  [[nodiscard]] EngineRequest request() const;
  [[nodiscard]] double value(ModelState at) { return evaluate(at, Derivatives::none).value; }
  [[nodiscard]] Matrix x() const { return table.leftCols(gp->first().d); }
  /// The dense form of the problem at `state`, through the kernel's `cross` and `diagonal`.
  [[nodiscard]] DenseProblem dense() const;

  Reducer alone;
  Team team{alone};
  Matrix table;
  OneChunk rows;
  std::shared_ptr<const Gp> gp;
  TargetColumns columns;
  Context context;
  std::unique_ptr<Objective> objective;
  ModelState state;
};

/// k between the rows of `a` and of `b`.
Matrix cross_matrix(const Gp& gp, const Vector& values, const Matrix& a, const Matrix& b);

/// Between them these have every kernel, for two features, and every likelihood.
Names kernels();
Names likelihoods();

}  // namespace shardgp::test
