#pragma once

#include "analysis/table_scores.hpp"
#include "metrics/class_scores.hpp"
#include "metrics/number_scores.hpp"
#include "plot/page.hpp"

namespace shardgp {

/// One target, as the parts of a report see it.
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

/// Whether the error bars, or the probabilities, can be trusted.
plot::Sentence verdict(const Scores& scores, double rows);
plot::Sentence verdict_on_intervals(const NumberScores& scores, double rows);
plot::Sentence verdict_on_probabilities(const ClassScores& scores, double rows);

/// Predicted against observed, residuals, their quantiles, and calibration.
void add_number_figures(plot::Page& page, const ReportTarget& subject, const NumberScores& scores);
/// The confusion matrix, and calibration.
void add_class_figures(plot::Page& page, const ReportTarget& subject, const ClassScores& scores);
void add_training_curve(plot::Page& page, const ReportTarget& subject);
/// Each input's relevance, and slices through the fit.
void add_input_figures(plot::Page& page, const ReportTarget& subject);

inline std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

}  // namespace shardgp
