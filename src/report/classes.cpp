#include "report/parts.hpp"

namespace shardgp {
namespace {

void add_confusion(plot::Page& page, const Names& labels, const Matrix& confusion) {
  plot::Grid grid{{"observed ↓ predicted →"}, {}};
  for (Index c = 0; c < confusion.rows(); ++c) {
    grid.header.push_back(labels[c]);
    Names& row = grid.rows.emplace_back(Names{labels[c]});
    for (const double count : confusion.row(c)) row.push_back(fmt::format("{:.0f}", count));
    grid.shades.push_back(
        plot::values(Vector(confusion.row(c) / std::max(1.0, confusion.row(c).sum()))));
  }
  Matrix mistakes = confusion;
  mistakes.diagonal().setZero();
  Index observed = 0;
  Index predicted = 0;
  const double most = mistakes.maxCoeff(&observed, &predicted);
  std::string text = fmt::format(
      "The model classifies {} of the rows correctly. Always predicting the most common class "
      "would give {}.",
      percent(confusion.trace() / confusion.sum()),
      percent(confusion.rowwise().sum().maxCoeff() / confusion.sum()));
  if (most > 0)
    text += fmt::format(" The most common mistake is to classify {} as {}.",
                        shown(labels[observed]), shown(labels[predicted]));
  page.figure("Confusion matrix", grid, {text});
}

void add_calibration(plot::Page& page, const ClassScores& scores, double rows) {
  plot::Values stated, right, low, high;
  for (const auto& [count, confidence, accuracy] : scores.calibration()) {
    const double chance = z95 * std::sqrt(confidence * (1 - confidence) / count);
    stated.push_back(100 * confidence);
    right.push_back(100 * accuracy);
    low.push_back(100 * std::max(0.0, accuracy - chance));
    high.push_back(100 * std::min(1.0, accuracy + chance));
  }
  plot::Chart chart({"probability given to the predicted class, %", false, 0, 100},
                    {"correct predictions, %", false, 0, 100});
  chart.line({0, 100}, {0, 100}, {plot::grey, {}, true})
      .intervals(stated, low, high, {plot::blue, "95% sampling interval"})
      .points(stated, right);
  page.figure("Calibration", chart,
              {fmt::format("On average, the probability given to the predicted class differs from "
                           "the observed accuracy by {:.1f} percentage points. Points below the "
                           "diagonal indicate overconfidence.",
                           100 * metric(scores.metrics(), "calibration_error")),
               verdict_on_probabilities(scores, rows).tone});
}

}  // namespace

void add_class_figures(plot::Page& page, const ReportTarget& subject, const ClassScores& scores) {
  add_confusion(page, subject.target().labels, scores.confusion());
  add_calibration(page, scores, subject.rows());
}

}  // namespace shardgp
