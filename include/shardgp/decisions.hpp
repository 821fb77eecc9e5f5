#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shardgp/analysis.hpp"

/// From a model to a decision. Each function takes the options of the command of the same name,
/// such as `{{"minimize", "cost"}, {"subject-to", "stress<=200,mass<=3"}}`.
///
/// With `ranks` a call is collective. Every rank passes the same model and distributions, and gets
/// the same result. `Monitor::notice` receives lines about the progress of a long call.
namespace shardgp {

/// How one input varies. An input that is not listed is uniform over its training range. Dates are
/// in seconds since 1970-01-01 00:00 UTC.
struct InputVariation {
  std::string input;
  /// `uniform` from a to b, `normal` with mean a and standard deviation b, `lognormal` with those
  /// of the logarithm, or `fixed` at a. `suggest` and `optimize` take only the first and the last.
  std::string distribution = "uniform";
  double a = 0;
  double b = 0;
  /// For a category: the levels that it takes, which are equally likely.
  std::vector<std::string> levels = {};
  bool is_date = false;  ///< Only `first_design` needs this, since it has no model to ask.
};
using InputVariations = std::vector<InputVariation>;

/// Returns the model with more rows, at the same hyperparameters. `x` and `y` are as for
/// `evaluate`. If the model was trained with weights, `x` may end with a column of them, and
/// otherwise each is 1. Each rank passes its own rows. `Monitor::warn` is told if the rows disagree
/// with the model. No files are written unless the option `out` is given.
Model update(const Model& model, const MatrixRef& x, const MatrixRef& y,
             const Options& options = {}, const Monitor& monitor = {}, Reducer* ranks = nullptr);

/// The runs to make next, with the best first.
struct Suggestions {
  std::vector<Column> inputs;
  /// Each run has one value for each of the `inputs`, as a row of `x` does for `Model::predict`.
  std::vector<std::vector<double>> runs;
  /// For `suggest_among`: each run's row among the candidates of all ranks, counted from 0.
  std::vector<std::int64_t> candidates;
};

/// Returns `count` runs that fill the `bounds`, for when there is no model yet.
Suggestions first_design(const InputVariations& bounds, std::int64_t count,
                         const Options& options = {}, const Monitor& monitor = {});

/// Suggests `count` runs within the `bounds`.
Suggestions suggest(const Model& model, std::int64_t count, const InputVariations& bounds = {},
                    const Options& options = {}, const Monitor& monitor = {},
                    Reducer* ranks = nullptr);

/// Suggests `count` of the `candidates`, which are as `x` is for `Model::predict`. Each rank passes
/// its own.
Suggestions suggest_among(const Model& model, std::int64_t count, const MatrixRef& candidates,
                          const Options& options = {}, const Monitor& monitor = {},
                          Reducer* ranks = nullptr);

/// The mean and the standard deviation of a target, without its observation noise.
struct TargetEstimate {
  std::string target;
  double mean = 0;
  double sd = 0;
};

struct Optimum {
  std::vector<double> inputs;  ///< as a row of `x` for `Model::predict`
  std::vector<TargetEstimate> targets;
  std::string json;  ///< all that `shardgp optimize --json` prints
};

/// Finds the best design within the `bounds`. Throws `Error` if none meets the limits.
Optimum optimize(const Model& model, const Options& options, const InputVariations& bounds = {},
                 const Monitor& monitor = {}, Reducer* ranks = nullptr);

struct Propagation {
  std::vector<TargetEstimate> targets;
  /// The probability of breaking any limit, and its 95% interval. Without limits, all are 0.
  double failure_probability = 0, failure_lower = 0, failure_upper = 0;
  std::string json;  ///< all that `shardgp propagate --json` prints
};

/// Pushes the distributions of the `inputs` through the model.
Propagation propagate(const Model& model, const InputVariations& inputs,
                      const Options& options = {}, const Monitor& monitor = {},
                      Reducer* ranks = nullptr);

/// Like `sensitivity_of_all`, for `inputs` that need not be uniform. With a `target`, the result
/// starts with the indices of that one alone.
std::vector<Sensitivity> sensitivity_over(const Model& model, const InputVariations& inputs,
                                          std::optional<std::size_t> target = {},
                                          const Options& options = {}, const Monitor& monitor = {},
                                          Reducer* ranks = nullptr);

}  // namespace shardgp
