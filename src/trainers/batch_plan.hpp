#pragma once

#include "trainers/options.hpp"

namespace shardgp {

/// What the size of a run's batches depends on, apart from its options.
struct BatchNeeds {
  Index rows = 0;  ///< in the whole table
  Index inducing = 0;
  Index least_batch = 1024;
  /// Whether the model has one layer and Gaussian noise, so that q's optimum has a closed form.
  bool is_conjugate = false;

  /// Returns the batch size for which the usual step sizes and schedule are meant.
  [[nodiscard]] Index usual_batch() const { return std::max(least_batch, 4 * inducing); }
  /// Returns how many rows of a batch keep one core busy.
  [[nodiscard]] Index rows_per_core() const { return std::max(least_batch / 4, 2 * inducing); }
};

/// The batches of a run. They are planned when it starts, and stay the same if it is resumed.
struct BatchPlan {
  Index first = 0;     ///< the rows in the first batch
  bool grows = false;  ///< whether the batch doubles later
  /// How many times larger than the usual batch the first one is, and at least 1. With less noise,
  /// steps can be longer and fewer.
  double abundance = 1;
  /// Whether L-BFGS takes the steps, with q always at its optimum. That needs batches without
  /// noise.
  bool is_quasi_newton = false;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("first", self.first);
    field("grows", self.grows);
    field("abundance", self.abundance);
    field("quasi_newton", self.is_quasi_newton);
  }
};

BatchPlan plan_batches(const OptimizerOptions& options, const BatchNeeds& needs);

/// Returns the plan of a run whose checkpoint holds none, because it has format 1.
BatchPlan plan_of_format_1(const OptimizerOptions& options, const BatchNeeds& needs);

/// Gives a notice if the batches are too small to keep the workers busy.
void announce_idle_cores(const BatchPlan& plan, const BatchNeeds& needs, const Workers& workers,
                         const Notify& notice);

}  // namespace shardgp
