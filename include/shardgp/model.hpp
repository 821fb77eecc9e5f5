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

/// What the numbers in one column of a matrix mean.
struct Column {
  std::string name;
  /// Of a category or of class labels. A cell then holds a position in this list.
  std::vector<std::string> levels = {};
  /// A cell holds seconds since 1970-01-01 00:00 UTC.
  bool is_date = false;
};

/// Predictions of one target, one element for each row of inputs, in the data's units.
struct Prediction {
  // Of a new observation; `lower` and `upper` bound its 95% interval. Empty for a classifier.
  Eigen::VectorXd mean, variance, lower, upper;
  // Of the latent function. Empty for a classifier.
  Eigen::VectorXd latent_mean, latent_variance;
  /// Rows × classes. Empty for a regression.
  Eigen::MatrixXd probabilities;
};

/// The derivatives of `Prediction::mean` and `variance`: rows × inputs. Zero for a category.
struct Gradients {
  Eigen::MatrixXd mean, variance;
};

/// A trained model. It needs no MPI, copies cheaply, and predicts from any number of threads.
///
/// Every `x` is rows × `inputs()`. Another shape, or a cell that is not finite, throws `Error`.
///
/// Eigen allocates differently under -march=native. So results are allocated here, in the caller's
/// code, and the library only fills them.
class Model {
 public:
  static constexpr Eigen::Index most_joint_rows = 10'000;

  /// Opens a run's folder, a model file or a checkpoint.
  static Model load(const std::filesystem::path& path);
  /// Writes a model file, replacing any old one atomically.
  void save(const std::filesystem::path& path) const;

  [[nodiscard]] const std::vector<Column>& inputs() const;
  /// A classifier's levels are its classes, in the order of `Prediction::probabilities`.
  [[nodiscard]] const std::vector<Column>& targets() const;
  /// The name of the column of known noise, or nothing. `x` may have it as one more column.
  [[nodiscard]] const std::string& noise_column() const;
  /// The method, the hyperparameters and the findings, as the JSON of `shardgp inspect`.
  [[nodiscard]] std::string description() const;

  /// Without `intervals`, which are slow for all but Gaussian noise, `lower` and `upper` are empty.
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

  /// The latent function's joint covariance: rows × rows, for up to `most_joint_rows`.
  [[nodiscard]] Eigen::MatrixXd covariance(const MatrixRef& x, std::size_t target = 0) const {
    const Eigen::Index rows = x.rows() <= most_joint_rows ? x.rows() : 0;  // refused below
    Eigen::MatrixXd out(rows, rows);
    fill_covariance(x, target, out);
    return out;
  }

  [[nodiscard]] Gradients gradients(const MatrixRef& x, std::size_t target = 0) const {
    Gradients out;
    for (auto* part : {&out.mean, &out.variance})
      part->resize(x.rows(), static_cast<Eigen::Index>(inputs().size()));
    fill_gradients(x, target, out);
    return out;
  }

  /// Draws of the latent function: rows × draws. A seed gives the same functions at any rows.
  [[nodiscard]] Eigen::MatrixXd sample(const MatrixRef& x, std::size_t draws,
                                       std::uint64_t seed = 0, std::size_t target = 0) const {
    Eigen::MatrixXd out(x.rows(), static_cast<Eigen::Index>(draws));
    fill_sample(x, seed, target, out);
    return out;
  }

  // These three are for the library's own use.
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
