#pragma once

#include <memory>
#include "likelihoods/catalogue.hpp"
#include "model/specification.hpp"

namespace shardgp {

/// Predictions for some rows, in the data's units.
struct Predictions {
  enum Column { mean, variance, lower, upper, latent_mean, latent_variance, column_count };

  Matrix numbers;      ///< Rows × those columns or, for a classifier, rows × classes.
  Vector log_density;  ///< Of the observed targets, if the rows have them.
};

/// The derivatives of the columns `mean` and `variance`: rows × features, in the data's units.
struct InputGradients {
  Matrix mean;
  Matrix variance;
};

/// Some functions that were sampled from a posterior. Each depends only on the seed and on its own
/// number, so rows may be evaluated in any order, on any rank and from any thread.
class FunctionDraws {
 public:
  FunctionDraws() = default;
  FunctionDraws(const FunctionDraws&) = delete;
  FunctionDraws& operator=(const FunctionDraws&) = delete;
  virtual ~FunctionDraws() = default;

  /// The latent functions, in the units of `latent_mean`: rows × draws.
  [[nodiscard]] virtual Matrix latent(const Chunk& rows, int threads = 1) const = 0;

  /// The expected observation under each function, in the data's units, which averages to `mean`
  /// over many draws. It is one matrix of rows × draws or, for a classifier, one of probabilities
  /// per class.
  [[nodiscard]] virtual std::vector<Matrix> response(const Chunk& rows, int threads = 1) const = 0;
};

/// A trained model of one target, ready to predict from any number of threads. Scores, reports,
/// commands and the public interfaces know a model only through this class.
class Predictor {
 public:
  Predictor() = default;
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  virtual ~Predictor() = default;

  [[nodiscard]] virtual const Specification& spec() const = 0;
  /// The values that an observation may take, in the data's units.
  [[nodiscard]] virtual Support support() const = 0;
  /// Whether a new observation has a normal distribution, so that scores have closed forms.
  [[nodiscard]] virtual bool is_normal() const = 0;

  /// Without `intervals`, the columns `lower` and `upper` may be left unset.
  [[nodiscard]] virtual Predictions predict(const Chunk& rows, TargetColumns columns,
                                            bool intervals = true, int threads = 1) const = 0;

  // The next three are for numbers, and not for classes.

  /// Each row's predictive distribution function at its row of `points`, in the data's units.
  [[nodiscard]] virtual Matrix distribution(const Chunk& rows, TargetColumns columns,
                                            const Matrix& points, int threads = 1) const = 0;
  [[nodiscard]] virtual InputGradients gradients(const Chunk& rows, int threads = 1) const = 0;
  /// The latent function's covariance between all pairs of rows. Its diagonal is `latent_variance`.
  [[nodiscard]] virtual Matrix covariance(const Chunk& rows) const = 0;

  /// Samples the functions with these `numbers`. The predictor must outlive them. Give each target
  /// its own `substream`, so that the targets' draws are independent.
  [[nodiscard]] virtual std::unique_ptr<FunctionDraws> draw(RowRange numbers, std::uint64_t seed,
                                                            std::uint64_t substream = 0) const = 0;

  /// Refuses a classifier. `what` names the thing that needs numbers.
  void require_numbers(const char* what) const {
    if (spec().target.labels.empty()) return;
    fail(Fault::options, "{} is for numbers, and {} holds classes", what,
         shown(spec().target.name));
  }
};

}  // namespace shardgp
