#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "shardgp/error.hpp"

namespace shardgp {

/// Predictions of one target, one element for each row of inputs, in the data's units.
struct Prediction {
  // Of a new observation; `lower` and `upper` bound its 95% interval. Empty for a classifier.
  Eigen::VectorXd mean, variance, lower, upper;
  // Of the latent function. Empty for a classifier.
  Eigen::VectorXd latent_mean, latent_variance;
  /// Rows × classes. Empty for a regression.
  Eigen::MatrixXd probabilities;
};

/// A trained model. It needs no MPI, copies cheaply, and predicts from any number of threads.
class Model {
 public:
  /// Opens a run's folder, a model file or a checkpoint. Throws `Error`.
  static Model load(const std::filesystem::path& path);

  /// In the order in which `predict` takes them.
  [[nodiscard]] const std::vector<std::string>& features() const;
  [[nodiscard]] std::vector<std::string> targets() const;
  /// In the order of the columns of `Prediction::probabilities`.
  [[nodiscard]] const std::vector<std::string>& classes(std::size_t target = 0) const;

  /// `inputs` is rows × features. Throws `Error` for another shape or a value that is not finite.
  [[nodiscard]] Prediction predict(const Eigen::Ref<const Eigen::MatrixXd>& inputs,
                                   std::size_t target = 0) const;

 private:
  struct Parts;
  explicit Model(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

  std::shared_ptr<const Parts> parts_;
};

}  // namespace shardgp
