#pragma once

#include "shardgp/train.hpp"

namespace shardgp {

/// The posterior mean and variance of a series, as samples × channels, in the data's units.
struct SeriesEstimate {
  Eigen::MatrixXd mean, variance;
};

/// A model of a sound or another regularly sampled series, as used by the `shardgp series`
/// commands.
///
/// A series is a matrix of samples × channels, in which NaN marks a missing sample. Each function
/// takes the options of the command with the same name, without the leading dashes, except for the
/// options that describe files. As for `Model`, results are allocated in the caller's code, and the
/// library only fills them.
class SeriesModel {
 public:
  /// Learns the spectrum of each channel. With `ranks` the call is collective, and every rank
  /// passes the whole series. The option `target` gives names to the channels, which are otherwise
  /// channel1, channel2, …. Throws `Error` if the fit is stopped before its first step.
  static SeriesModel fit(const MatrixRef& series, const Options& options = {},
                         const Monitor& monitor = {}, Reducer* ranks = nullptr);

  /// Loads a model from a run's folder, a model file or a checkpoint.
  static SeriesModel load(const std::filesystem::path& path);
  /// Writes a model file, replacing any old one atomically.
  void save(const std::filesystem::path& path) const;

  /// Returns false if the fit was stopped early.
  [[nodiscard]] bool finished() const;
  [[nodiscard]] Eigen::Index channels() const;
  /// Returns the JSON of `shardgp inspect`, with the hyperparameters and the sampling rate.
  [[nodiscard]] std::string description() const;

  /// Estimates the missing samples. Observed samples are returned unchanged, with variance 0. The
  /// options are `refit` and `report`.
  [[nodiscard]] SeriesEstimate impute(const MatrixRef& series, const Options& options = {},
                                      const Monitor& monitor = {}) const {
    SeriesEstimate out = shaped_like(series);
    fill_imputed(series, options, monitor, out);
    return out;
  }

  /// Removes white noise. The options are `noise` and `refit`.
  [[nodiscard]] SeriesEstimate denoise(const MatrixRef& series, const Options& options = {},
                                       const Monitor& monitor = {}) const {
    SeriesEstimate out = shaped_like(series);
    fill_denoised(series, options, monitor, out);
    return out;
  }

  /// Draws a new series from the model, as samples × channels. With the same seed, a longer series
  /// starts with the same samples as a shorter one.
  [[nodiscard]] Eigen::MatrixXd synthesize(std::size_t samples, std::uint64_t seed = 0) const {
    if (static_cast<Eigen::Index>(samples) < 0)
      throw Error(Fault::options, "the number of samples cannot be negative");
    Eigen::MatrixXd out(static_cast<Eigen::Index>(samples), channels());
    fill_synthesized(seed, out);
    return out;
  }

 private:
  struct Parts;
  explicit SeriesModel(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

  static SeriesEstimate shaped_like(const MatrixRef& series) {
    return {Eigen::MatrixXd(series.rows(), series.cols()),
            Eigen::MatrixXd(series.rows(), series.cols())};
  }
  void fill_imputed(const MatrixRef& series, const Options& options, const Monitor& monitor,
                    SeriesEstimate& out) const;
  void fill_denoised(const MatrixRef& series, const Options& options, const Monitor& monitor,
                     SeriesEstimate& out) const;
  void fill_synthesized(std::uint64_t seed, Eigen::MatrixXd& out) const;

  std::shared_ptr<const Parts> parts_;
};

}  // namespace shardgp
