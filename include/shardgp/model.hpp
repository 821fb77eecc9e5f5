#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <filesystem>
#include <limits>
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
  /// If true, `levels` are only the distinct texts of the column, which need not be a category. As
  /// in a file, texts that spell dates are then dates, and a column of names or notes is refused.
  bool is_text = false;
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
/// Every argument `x` has one row per point and one column for each of `inputs()`. The offset may
/// follow, and after it the known noise, if the model was trained with them. Any other shape throws
/// `Error`. So does a cell that is not finite, except for NaN among the inputs of a model that
/// `imputes`. `target` is a position in `targets()`.
///
/// Eigen allocates memory differently under -march=native. Results are therefore allocated in this
/// header, with the caller's compiler flags, and the library only fills them.
class Model {
 public:
  static constexpr Eigen::Index most_joint_rows = 10'000;
  /// The value of a categorical input for a level that the model was not trained on. Such a row is
  /// predicted as a new level, with wider error bars.
  static constexpr double unseen_level = std::numeric_limits<double>::lowest();

  /// Loads a model from a run's folder, a model file or a checkpoint. `threads` share the work of
  /// factorising it, which takes seconds once there are thousands of inducing points.
  static Model load(const std::filesystem::path& path, int threads = 1);
  /// Writes a model file, replacing any old one atomically.
  void save(const std::filesystem::path& path) const;

  [[nodiscard]] const std::vector<Column>& inputs() const;
  /// Returns the targets. A classifier's levels are its classes, in the order of the columns of
  /// `Prediction::probabilities`.
  [[nodiscard]] const std::vector<Column>& targets() const;
  /// Returns the name of the training column that held each row's known noise, or an empty string.
  /// If `x` leaves it out, every row gets the training rows' mean noise variance.
  [[nodiscard]] const std::string& noise_column() const;
  /// Returns the name of the training column that held the offset, or an empty string. If `x`
  /// leaves it out, the offset is 0.
  [[nodiscard]] const std::string& offset_column() const;
  /// Returns whether the model was trained with the option `impute`, and so takes missing inputs.
  [[nodiscard]] bool imputes() const;
  /// Returns the JSON of `shardgp inspect`: the method, the hyperparameters and what was measured
  /// at the end of training.
  [[nodiscard]] std::string description() const;

  /// Converts a table from its own coding, which `columns` describes, to the model's. Each column
  /// is read as the model's input or target of the same name: a level becomes its position among
  /// the model's levels, text becomes a date or a number, and a mark for a missing value becomes
  /// NaN. The marks are those of training and those in `missing`, which is written like that
  /// option. A new level throws `Error`, or with `allow_unseen` becomes `unseen_level`.
  [[nodiscard]] Eigen::MatrixXd recode(const MatrixRef& table, const std::vector<Column>& columns,
                                       const std::string& missing = {},
                                       bool allow_unseen = false) const {
    Eigen::MatrixXd out(table.rows(), table.cols());
    fill_recoded(table, columns, missing, allow_unseen, out);
    return out;
  }

  /// Returns the warnings that `shardgp predict` gives about the rows of `x`, such as that some lie
  /// far outside the training inputs. Rows with a NaN that the model cannot take are passed over.
  [[nodiscard]] std::vector<std::string> warnings(const MatrixRef& x) const;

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

  /// Returns, for each row of `x`, the value that a new observation stays below with the given
  /// `probability`. For counts it is the smallest count at which that probability is reached.
  [[nodiscard]] Eigen::VectorXd quantile(const MatrixRef& x, double probability,
                                         std::size_t target = 0) const {
    Eigen::VectorXd out(x.rows());
    fill_quantile(x, probability, target, out);
    return out;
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

  /// Returns the posterior covariance between all targets at the one row of `x`, as targets ×
  /// targets, in the units of `Prediction::latent_mean`. It is diagonal unless the model was
  /// trained with correlated outputs. If `latent` is false it includes the noise, which must be
  /// Gaussian.
  [[nodiscard]] Eigen::MatrixXd target_covariance(const MatrixRef& x, bool latent = true) const {
    const auto count = static_cast<Eigen::Index>(targets().size());
    Eigen::MatrixXd out(count, count);
    fill_target_covariance(x, latent, out);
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
  /// same seed gives the same functions, whichever rows they are evaluated at. Correlated targets
  /// that are sampled with the same seed and number of draws are parts of the same functions.
  ///
  /// If `latent` is false, the values are the expected observations under each function, in the
  /// data's units, as `shardgp sample` writes them. A `white` kernel's noise depends on the number
  /// of the row, so to sample a table in parts, give the number of each part's `first_row`.
  [[nodiscard]] Eigen::MatrixXd sample(const MatrixRef& x, std::size_t draws,
                                       std::uint64_t seed = 0, std::size_t target = 0,
                                       bool latent = true, Eigen::Index first_row = 0) const {
    if (static_cast<Eigen::Index>(draws) < 0)
      throw Error(Fault::options, "the number of draws cannot be negative");
    Eigen::MatrixXd out(x.rows(), static_cast<Eigen::Index>(draws));
    fill_sample(x, seed, target, latent, first_row, out);
    return out;
  }

  // These three members are for the library's own use.
  struct Parts;
  [[nodiscard]] const Parts& parts() const { return *parts_; }
  explicit Model(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

 private:
  [[nodiscard]] const Column& target_at(std::size_t target) const;
  void fill_recoded(const MatrixRef& table, const std::vector<Column>& columns,
                    const std::string& missing, bool allow_unseen, Eigen::MatrixXd& out) const;
  void fill_prediction(const MatrixRef& x, std::size_t target, Prediction& out) const;
  void fill_quantile(const MatrixRef& x, double probability, std::size_t target,
                     Eigen::VectorXd& out) const;
  void fill_covariance(const MatrixRef& x, std::size_t target, Eigen::MatrixXd& out) const;
  void fill_target_covariance(const MatrixRef& x, bool latent, Eigen::MatrixXd& out) const;
  void fill_gradients(const MatrixRef& x, std::size_t target, Gradients& out) const;
  void fill_sample(const MatrixRef& x, std::uint64_t seed, std::size_t target, bool latent,
                   Eigen::Index first_row, Eigen::MatrixXd& out) const;

  std::shared_ptr<const Parts> parts_;
};

}  // namespace shardgp
