#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>
#include "shardgp/train.hpp"

namespace shardgp {

/// The scores of a model's predictions for one target.
struct TargetEvaluation {
  std::string target;
  /// Each score's name and value, such as `rmse`, `nlpd` and `coverage95`, in the order in which
  /// `shardgp evaluate` prints them.
  std::vector<std::pair<std::string, double>> scores;
  /// For a classifier, `confusion[i][j]` counts the rows of class i that were predicted as class j.
  std::vector<std::vector<std::int64_t>> confusion;
  /// Sentences on how accurate the model is, on whether its error bars or class probabilities can
  /// be trusted, and on what to try if not.
  std::string verdict;
  /// How many of the rows have a value of this target, and were scored.
  std::int64_t rows = 0;

  /// Returns the score called `name`. Throws `Error` if there is none.
  [[nodiscard]] double score(const std::string& name) const {
    for (const auto& [key, value] : scores) {
      if (key == name) return value;
    }
    throw Error(Fault::options, "there is no score called '" + name + "'");
  }
};

struct Evaluation {
  std::int64_t rows = 0;
  /// The number of rows that the option `drop-missing` left out because of missing values.
  std::int64_t dropped_rows = 0;
  /// The targets that have a value in any of the rows.
  std::vector<TargetEvaluation> targets;
};

/// Scores a model on rows whose targets are known. `x` is as for `Model::predict`, but must include
/// the model's offset and known noise. `y` has one column per target, and a class is given by its
/// position in the target's `Column::levels`. If the model has several targets, NaN in `y` is an
/// empty cell.
///
/// The options are those of `shardgp evaluate`. For example, `report` names an HTML page to write.
/// If `y` holds only some of the model's targets, list them in the extra option `target`.
///
/// With `ranks` the call is collective. Each rank passes its own rows, and all get the same result.
Evaluation evaluate(const Model& model, const MatrixRef& x, const MatrixRef& y,
                    const Options& options = {}, const Monitor& monitor = {},
                    Reducer* ranks = nullptr);

/// Like `evaluate`, but reads the rows from the files that the option `data` names.
Evaluation evaluate_on_files(const Model& model, const Options& options,
                             const Monitor& monitor = {}, Reducer* ranks = nullptr);

/// A Sobol index with its 95% interval. The index is a share of the function's variance over the
/// inputs, averaged over functions drawn from the posterior.
struct SobolIndex {
  double value = 0;
  double lower = 0;
  double upper = 0;
};

/// The Sobol indices of one target. Each vector has one element per input of the model.
struct Sensitivity {
  std::vector<SobolIndex> first_order;
  std::vector<SobolIndex> total;
};

/// Maps an input's name to its lowest and highest value. Dates are in seconds since 1970-01-01
/// 00:00 UTC.
using InputBounds = std::map<std::string, std::pair<double, double>>;

/// Computes Sobol indices, which show how much each input matters to the prediction of `target`.
/// Each input is taken to be uniform within its `bounds`, or within its training range if it has
/// none.
///
/// The options are those of `shardgp sensitivity`. With `ranks` the call is collective.
Sensitivity sensitivity(const Model& model, std::size_t target = 0, const InputBounds& bounds = {},
                        const Options& options = {}, const Monitor& monitor = {},
                        Reducer* ranks = nullptr);

/// Like `sensitivity`, for all targets at once, which is much faster if they are correlated. The
/// result has an element for each target, and then one for the targets together, in which each
/// counts in proportion to its variance. That last one is meant for targets in the same units.
std::vector<Sensitivity> sensitivity_of_all(const Model& model, const InputBounds& bounds = {},
                                            const Options& options = {},
                                            const Monitor& monitor = {}, Reducer* ranks = nullptr);

}  // namespace shardgp
