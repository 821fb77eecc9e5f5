#pragma once

#include "methods/options.hpp"

namespace shardgp {

/// The sizes that determine a model's memory, in addition to its options.
struct ProblemSize {
  Index inducing = 0;  ///< m, or the number of rows of an exact GP
  Index rows = 0;      ///< the training rows of one rank
  Index features = 0;
  Index targets = 0;
  Index classes = 0;  ///< 0 if there are none, or if they are not known yet
  int threads = 1;
  Index rows_at_a_time = 0;   ///< the rows that each thread works on at once
  bool copies_state = false;  ///< Whether this rank writes or reads a checkpoint.
  bool validates = false;
  bool is_quasi_newton = false;  ///< As in `BatchPlan`.
};

/// How many m × m matrices a method holds at its peak.
struct MatrixCount {
  double per_latent = 0;            ///< for each latent function in each target's last layer
  double per_inner_covariance = 0;  ///< for each covariance of q in the other layers
  double per_layer = 0;
  double once = 0;  ///< work space that the targets use in turn
};

/// Returns how many latent functions the likelihood has.
Index count_latents(const Design& design, Index classes);

/// Returns the bytes needed for the matrices in `count`, the threads' work space, and the vectors
/// that are as long as θ. docs/scaling.md compares the estimates with measurements.
double model_bytes(const MatrixCount& count, const ModelOptions& options, const ProblemSize& size,
                   bool uses_lbfgs);

}  // namespace shardgp
