#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "shardgp/error.hpp"

namespace shardgp {

/// Any Eigen matrix, block, row or map of doubles, with one row for each observation.
using MatrixRef =
    Eigen::Ref<const Eigen::MatrixXd, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

/// Describes one column of a matrix: its name, and what its numbers mean.
struct Column {
  std::string name;
  /// The levels of a categorical input, or the classes of a target. If there are any, each cell
  /// holds a position in this list, counted from 0.
  std::vector<std::string> levels = {};
  /// If true, each cell holds a time in seconds since 1970-01-01 00:00 UTC.
  bool is_date = false;
};

/// The predictions for one target, in the data's units. Each vector has one element per row of
/// inputs.
struct Prediction {
  // The predictive mean and variance of a new observation, noise included, and the ends of its 95%
  // interval. They are empty for a classifier.
  Eigen::VectorXd mean, variance, lower, upper;
  // The posterior mean and variance of the latent function, before any link function or transform
  // is applied. They are empty for a classifier.
  Eigen::VectorXd latent_mean, latent_variance;
  /// The class probabilities, as rows × classes. The matrix is empty for a regression.
  Eigen::MatrixXd probabilities;
};

/// The gradients of `Prediction::mean` and `Prediction::variance` with respect to the inputs, as
/// rows × inputs. The column of a categorical input is zero.
struct Gradients {
  Eigen::MatrixXd mean, variance;
};

/// A trained model. It needs no MPI and is cheap to copy, and any number of threads may predict
/// from it at once.
///
/// Every argument `x` has one row per point and one column for each of `inputs()`. Any other shape,
/// or a cell that is not finite, throws `Error`. `target` is a position in `targets()`.
///
/// Eigen allocates memory differently under -march=native. Results are therefore allocated in this
/// header, with the caller's compiler flags, and the library only fills them.
class Model {
 public:
  static constexpr Eigen::Index most_joint_rows = 10'000;

  /// Loads a model from a run's folder, a model file or a checkpoint.
  static Model load(const std::filesystem::path& path);
  /// Writes a model file, replacing any old one atomically.
  void save(const std::filesystem::path& path) const;

  [[nodiscard]] const std::vector<Column>& inputs() const;
  /// Returns the targets. A classifier's levels are its classes, in the order of the columns of
  /// `Prediction::probabilities`.
  [[nodiscard]] const std::vector<Column>& targets() const;
  /// Returns the name of the training column that held each row's known noise, or an empty string.
  /// If the model has such a column, `x` may include it after the inputs.
  [[nodiscard]] const std::string& noise_column() const;
  /// Returns the JSON of `shardgp inspect`: the method, the hyperparameters and what was measured
  /// at the end of training.
  [[nodiscard]] std::string description() const;

  /// Predicts `target` at each row of `x`. Intervals are slow to compute unless the noise is
  /// Gaussian. Set `intervals` to false to skip them, which leaves `lower` and `upper` empty.
  [[nodiscard]] Prediction predict(const MatrixRef& x, std::size_t target = 0,
                                   bool intervals = true) const {
    Prediction p;
    if (const std::size_t classes = target_at(target).levels.size(); classes > 0) {
      p.probabilities.resize(x.rows(), static_cast<Eigen::Index>(classes));
    } else {
      for (auto* part : {&p.mean, &p.variance, &p.latent_mean, &p.latent_variance})
        part->resize(x.rows());
      for (auto* part : {&p.lower, &p.upper}) part->resize(intervals ? x.rows() : 0);
    }
    fill_prediction(x, target, p);
    return p;
  }

  /// Returns the posterior covariance of the latent function between all pairs of rows of `x`, as
  /// rows × rows. Throws `Error` if `x` has more than `most_joint_rows` rows.
  [[nodiscard]] Eigen::MatrixXd covariance(const MatrixRef& x, std::size_t target = 0) const {
    // If there are too many rows, nothing is allocated and `fill_covariance` throws.
    const Eigen::Index rows = x.rows() <= most_joint_rows ? x.rows() : 0;
    Eigen::MatrixXd out(rows, rows);
    fill_covariance(x, target, out);
    return out;
  }

  /// Returns the gradients of the predictive mean and variance at each row of `x`.
  [[nodiscard]] Gradients gradients(const MatrixRef& x, std::size_t target = 0) const {
    Gradients out;
    for (auto* part : {&out.mean, &out.variance})
      part->resize(x.rows(), static_cast<Eigen::Index>(inputs().size()));
    fill_gradients(x, target, out);
    return out;
  }

  /// Samples latent functions from the posterior, and returns their values as rows × draws. The
  /// same seed gives the same functions, whichever rows they are evaluated at.
  [[nodiscard]] Eigen::MatrixXd sample(const MatrixRef& x, std::size_t draws,
                                       std::uint64_t seed = 0, std::size_t target = 0) const {
    Eigen::MatrixXd out(x.rows(), static_cast<Eigen::Index>(draws));
    fill_sample(x, seed, target, out);
    return out;
  }

  // These three members are for the library's own use.
  struct Parts;
  [[nodiscard]] const Parts& parts() const { return *parts_; }
  explicit Model(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

 private:
  [[nodiscard]] const Column& target_at(std::size_t target) const;
  void fill_prediction(const MatrixRef& x, std::size_t target, Prediction& out) const;
  void fill_covariance(const MatrixRef& x, std::size_t target, Eigen::MatrixXd& out) const;
  void fill_gradients(const MatrixRef& x, std::size_t target, Gradients& out) const;
  void fill_sample(const MatrixRef& x, std::uint64_t seed, std::size_t target,
                   Eigen::MatrixXd& out) const;

  std::shared_ptr<const Parts> parts_;
};

}  // namespace shardgp
