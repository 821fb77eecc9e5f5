#pragma once

#include "analysis/table_scores.hpp"
#include "metrics/class_scores.hpp"
#include "metrics/number_scores.hpp"
#include "plot/page.hpp"

namespace shardgp {

/// What the parts of a report need to know about one target.
struct ReportTarget {
  const LoadedModel& model;
  const TableScores& scored;
  std::size_t index;
  int threads;
  /// Predicts rows that have only inputs. It is empty unless a page is being written.
  std::function<Matrix(const Chunk&, bool intervals)> predict = {};
  Chunk sample = scored.sample_of(index);

  [[nodiscard]] const Predictor& predictor() const { return model.predictor(index); }
  [[nodiscard]] const Target& target() const { return predictor().spec().target; }
  /// Returns the target's values in the `sample`.
  [[nodiscard]] Vector observed() const { return (*sample.cells).bottomRows(1).transpose(); }
  [[nodiscard]] const Scores& scores() const { return *scored.scores[index]; }
  [[nodiscard]] double rows() const { return scored.cells[index]; }
};

/// Returns the verdict on one target: how accurate the model is, and then whether its error bars or
/// probabilities can be trusted. Each fault comes with a remedy.
std::vector<plot::Sentence> verdict(const ReportTarget& subject);
/// These return the part of the verdict that a calibration plot shows.
plot::Sentence verdict_on_intervals(const ReportTarget& subject, const NumberScores& scores);
plot::Sentence verdict_on_probabilities(const ClassScores& scores, double rows);
/// Returns a sentence if the standardised errors of the sample grow or shrink along `input` or, if
/// that is null, along the predictions.
std::optional<plot::Sentence> on_uneven_errors(const ReportTarget& subject, const Input* input);

/// Adds the plots of predicted against observed, the residuals, their quantiles and calibration.
void add_number_figures(plot::Page& page, const ReportTarget& subject, const NumberScores& scores);
/// Adds the confusion matrix and the calibration plot.
void add_class_figures(plot::Page& page, const ReportTarget& subject, const ClassScores& scores);
void add_training_curve(plot::Page& page, const ReportTarget& subject);
/// Adds a chart of each input's relevance, and slices through the fit.
void add_input_figures(plot::Page& page, const ReportTarget& subject);
/// Adds maps of the mean, the standard deviation and the residuals, if two inputs make a map.
void add_maps(plot::Page& page, const ReportTarget& subject);

/// Adds a section on the targets together, if they are correlated or many: their curves, the errors
/// along those, and their correlations.
void add_joint_figures(plot::Page& page, const LoadedModel& model, const TableScores& scored);

/// Returns a row with each input at its median or, for a category, at its most common level.
Vector typical_row(const ReportTarget& subject);

}  // namespace shardgp
