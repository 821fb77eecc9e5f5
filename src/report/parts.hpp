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

  [[nodiscard]] const Predictor& predictor() const { return model.predictor(index); }
  [[nodiscard]] const Target& target() const { return predictor().spec().target; }
  [[nodiscard]] TargetColumns placement() const { return scored.selection.placement(index); }
  [[nodiscard]] double rows() const { return static_cast<double>(scored.rows); }
};

/// Returns a sentence on whether the error bars, or a classifier's probabilities, can be trusted.
plot::Sentence verdict(const Scores& scores, double rows);
plot::Sentence verdict_on_intervals(const NumberScores& scores, double rows);
plot::Sentence verdict_on_probabilities(const ClassScores& scores, double rows);

/// Adds the plots of predicted against observed, the residuals, their quantiles and calibration.
void add_number_figures(plot::Page& page, const ReportTarget& subject, const NumberScores& scores);
/// Adds the confusion matrix and the calibration plot.
void add_class_figures(plot::Page& page, const ReportTarget& subject, const ClassScores& scores);
void add_training_curve(plot::Page& page, const ReportTarget& subject);
/// Adds a chart of each input's relevance, and slices through the fit.
void add_input_figures(plot::Page& page, const ReportTarget& subject);

inline std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

}  // namespace shardgp
