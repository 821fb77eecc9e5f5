#include "job/run_files.hpp"
#include "report/parts.hpp"
#include "writers/table_writer.hpp"

namespace shardgp {
namespace {

struct Curve {
  plot::Values steps;
  plot::Values objective;  // per row
};

// Reads one target's objective from a history file, averaged over equal intervals of steps.
Curve read_history(const Path& path, const std::string& target, Index last_step, double rows) {
  constexpr Index stretches = 200;
  Reducer alone;
  Team team(alone);
  Table table(TableFiles{{path}, {.delimiter = ',', .decimal = '.', .header_line = 1}}, team);
  if (table.names().size() < 3) fail(Fault::data, "{} is not a history", path.string());
  table.count_rows(team);
  // `csv_cell` puts an apostrophe before a name that a spreadsheet would run as a formula.
  const std::string guarded = '\'' + target;
  Matrix sums = Matrix::Zero(3, stretches);
  scan_share(table, std::array{Field{0}, Field{1, true, true}, Field{2}}, team,
             [&](Chunk& chunk, const LabelCodes& /*words*/) {
               const std::array codes = {LabelCodes().code(target), LabelCodes().code(guarded)};
               for (Index i = 0; i < chunk.count(); ++i) {
                 if (std::ranges::count(codes, chunk.cells(1, i)) == 0) continue;
                 const double step = chunk.cells(0, i);
                 const double place =
                     std::clamp((step - 1) / static_cast<double>(last_step), 0.0, 0.999);
                 sums.col(static_cast<Index>(place * stretches)) +=
                     Eigen::Vector3d(1, step, chunk.cells(2, i));
               }
               return true;
             });
  Curve curve;
  for (const auto& sum : sums.colwise()) {
    if (sum[0] == 0) continue;
    curve.steps.push_back(sum[1] / sum[0]);
    curve.objective.push_back(sum[2] / sum[0] / rows);
  }
  return curve;
}

}  // namespace

void add_training_curve(plot::Page& page, const ReportTarget& subject) {
  const LoadedModel& model = subject.model;
  const Path folder =
      is_there(model.source / run_file::history) ? model.source : model.source.parent_path();
  if (model.source.empty() || !is_there(folder / run_file::history))
    return page.paragraph(
        {"There is no training curve, because this model was not opened from a run's folder."});
  const Index steps = std::max<Index>(1, model.targets[subject.index].steps);
  Curve curve;
  try {
    curve = read_history(folder / run_file::history, subject.target().name, steps,
                         model.usage.mean_weight * static_cast<double>(model.rows));
  } catch (const Error& error) {
    return page.paragraph({fmt::format("There is no training curve: {}.", error.what())});
  }
  const Index count = std::ssize(curve.steps);
  if (count < 2)
    return page.paragraph({"There is no training curve, because training took too few steps."});

  const Index tenth = std::max<Index>(1, count / 10);
  const auto all = Vector::Map(curve.objective.data(), count);
  const double gain = all.tail(tenth).mean() - all.segment(count - 2 * tenth, tenth).mean();
  // The low values of the first steps are hidden, because they would flatten the rest of the curve.
  const double lowest = all.tail(count - count / 20).minCoeff();
  for (double& value : curve.objective) value = value < lowest ? NAN : value;
  plot::Chart chart({"step"}, {"objective, nats per row"});
  chart.line(curve.steps, curve.objective);
  page.figure(
      "Training curve", chart,
      gain > 0.03
          ? plot::Sentence{fmt::format("The objective still rose by {:.2g} nats per row over "
                                       "the last tenth of training; more steps may help.",
                                       gain),
                           plot::Tone::note}
          : plot::Sentence{fmt::format("The objective changed by only {:.2g} nats per row over the "
                                       "last tenth of the {} steps.",
                                       gain, steps),
                           plot::Tone::good});
}

}  // namespace shardgp
