#pragma once

#include <memory>
#include "core/context.hpp"
#include "likelihoods/catalogue.hpp"
#include "model/specification.hpp"

namespace shardgp {

/// Predictions for some rows, in the data's units.
struct Predictions {
  enum Column { mean, variance, lower, upper, latent_mean, latent_variance, column_count };

  Matrix numbers;      ///< Rows × `Column` or, for a classifier, rows × classes.
  Vector log_density;  ///< The log predictive density of each row's target, if the rows have one.
};

/// The gradients of the predictive mean and variance with respect to the inputs. Each is
/// rows × features, in the data's units.
struct InputGradients {
  Matrix mean;
  Matrix variance;
};

/// A set of functions sampled from a posterior. Each depends only on the seed and on its own
/// number, so rows may be evaluated in any order, on any rank and from any thread.
class FunctionDraws {
 public:
  FunctionDraws() = default;
  FunctionDraws(const FunctionDraws&) = delete;
  FunctionDraws& operator=(const FunctionDraws&) = delete;
  virtual ~FunctionDraws() = default;

  /// Returns the latent functions' values (rows × draws), in the units of `latent_mean`.
  [[nodiscard]] virtual Matrix latent(const Chunk& rows, int threads = 1,
                                      TargetColumns columns = {}) const = 0;

  /// Returns the expected observation under each function, in the data's units. Its average over
  /// many draws is the predictive mean. The result is one matrix of rows × draws or, for a
  /// classifier, one such matrix of probabilities per class.
  [[nodiscard]] virtual std::vector<Matrix> response(const Chunk& rows, int threads = 1,
                                                     TargetColumns columns = {}) const = 0;
};

/// Gives the predictive distribution of one target, row by row, from any number of threads. That is
/// all that scores need.
class MarginalPredictor {
 public:
  MarginalPredictor() = default;
  MarginalPredictor(const MarginalPredictor&) = delete;
  MarginalPredictor& operator=(const MarginalPredictor&) = delete;
  virtual ~MarginalPredictor() = default;

  [[nodiscard]] virtual const Specification& spec() const = 0;
  /// Returns the set of values that an observation may take, in the data's units.
  [[nodiscard]] virtual Support support() const = 0;
  /// Returns whether the predictive distribution is normal, in which case scores have closed forms.
  [[nodiscard]] virtual bool is_normal() const = 0;

  /// Returns whether predictions need rows that other ranks hold. If so, call `fetch_for` first.
  [[nodiscard]] virtual bool is_spread() const { return false; }
  /// Fetches what this rank needs in order to predict any of `rows`, or to draw at them, until the
  /// next call. Collective.
  virtual void fetch_for(const Chunk& /*rows*/, const Context& /*context*/) const {}

  /// Predicts the rows. Without `intervals`, the columns `lower` and `upper` may be left unset.
  [[nodiscard]] virtual Predictions predict(const Chunk& rows, TargetColumns columns,
                                            bool intervals = true, int threads = 1) const = 0;

  /// Evaluates each row's predictive cumulative distribution function at the values in the same row
  /// of `points`, which are in the data's units. The target must be numeric.
  [[nodiscard]] virtual Matrix distribution(const Chunk& rows, TargetColumns columns,
                                            const Matrix& points, int threads = 1) const = 0;
};

/// A trained model of one target, ready to predict from any number of threads. Reports, commands
/// and the public interfaces use a model only through this class.
class Predictor : public MarginalPredictor {
 public:
  // The next three methods are for numeric targets, not for classifiers.

  /// Returns the value at which each row's predictive distribution function reaches `probability`.
  [[nodiscard]] virtual Vector quantile(const Chunk& rows, TargetColumns columns,
                                        double probability) const = 0;
  [[nodiscard]] virtual InputGradients gradients(const Chunk& rows, int threads = 1,
                                                 TargetColumns columns = {}) const = 0;
  /// Returns the latent function's posterior covariance between all pairs of rows. Its diagonal is
  /// `latent_variance`.
  [[nodiscard]] virtual Matrix covariance(const Chunk& rows) const = 0;
  /// Returns the factor by which each row's Gaussian noise variance differs from the likelihood's.
  [[nodiscard]] virtual Vector noise_scales(const Chunk& rows) const {
    return Vector::Ones(rows.count());
  }

  /// Samples the functions with these `numbers`. The predictor must outlive them. Give each target
  /// its own `substream`, so that the targets' draws are independent.
  [[nodiscard]] virtual std::unique_ptr<FunctionDraws> draw(RowRange numbers, std::uint64_t seed,
                                                            std::uint64_t substream = 0) const = 0;

  /// Throws if the model is a classifier. `what` names the thing that needs a numeric target.
  void require_numbers(const char* what) const {
    if (spec().target.labels.empty()) return;
    fail(Fault::options, "{} needs a numeric target, but {} holds classes", what,
         shown(spec().target.name));
  }
};

}  // namespace shardgp
