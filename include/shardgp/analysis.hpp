#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>
#include "shardgp/train.hpp"

namespace shardgp {

/// How well one target is predicted.
struct TargetEvaluation {
  std::string target;
  /// The scores of `shardgp evaluate`, such as `rmse`, `nlpd` and `coverage95`, in its order.
  std::vector<std::pair<std::string, double>> scores;
  /// For a classifier: the number of rows of each observed class, by predicted class.
  std::vector<std::vector<std::int64_t>> confusion;
  /// One sentence on whether the error bars, or the probabilities, can be trusted.
  std::string verdict;

  /// Throws `Error` if there is no score of that name.
  [[nodiscard]] double score(const std::string& name) const {
    for (const auto& [key, value] : scores) {
      if (key == name) return value;
    }
    throw Error(Fault::options, "there is no score called '" + name + "'");
  }
};

struct Evaluation {
  std::int64_t rows = 0;
  std::int64_t dropped_rows = 0;  ///< Those with missing values, under the option `drop-missing`.
  std::vector<TargetEvaluation> targets;
};

/// Scores a model on rows whose targets are known. `x` is as for `Model::predict`, and `y` has a
/// column for each target, in which a class is its position among the target's levels.
///
/// The options are those of `shardgp evaluate`: `report` names an HTML page to write, for example.
/// In addition, `target` lists the targets to score, if `y` has only some.
///
/// With `ranks` the call is collective. Each rank passes its own rows, and all get the same result.
Evaluation evaluate(const Model& model, const MatrixRef& x, const MatrixRef& y,
                    const Options& options = {}, const Monitor& monitor = {},
                    Reducer* ranks = nullptr);

/// The same for the files that the option `data` names.
Evaluation evaluate_on_files(const Model& model, const Options& options,
                             const Monitor& monitor = {}, Reducer* ranks = nullptr);

/// A share of the variance, with its 95% interval.
struct SobolIndex {
  double value = 0;
  double lower = 0;
  double upper = 0;
};

/// One target's Sobol indices, for each of the model's inputs.
struct Sensitivity {
  std::vector<SobolIndex> first_order;
  std::vector<SobolIndex> total;
};

/// The lowest and the highest value of some inputs, by name. Dates are in seconds, as in a matrix.
using InputBounds = std::map<std::string, std::pair<double, double>>;

/// Finds which inputs matter, when each is uniform within its `bounds` or else within its training
/// range. The options are those of `shardgp sensitivity`. With `ranks` the call is collective.
Sensitivity sensitivity(const Model& model, std::size_t target = 0, const InputBounds& bounds = {},
                        const Options& options = {}, const Monitor& monitor = {},
                        Reducer* ranks = nullptr);

}  // namespace shardgp
