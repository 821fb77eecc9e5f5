#include "report/report.hpp"

#include "core/version.hpp"
#include "methods/catalogue.hpp"
#include "methods/verdict.hpp"
#include "report/parts.hpp"
#include "report/summary.hpp"

namespace shardgp {
namespace {

// Returns the metrics for the table at the top of the page. It keeps only the 95% coverage, because
// the calibration plot shows the other levels.
Metrics headline(const Scores& scores) {
  Metrics metrics = scores.metrics();
  std::erase_if(metrics, [](const auto& figure) {
    return figure.first.starts_with("coverage") && figure.first != "coverage95";
  });
  return metrics;
}

// Returns the targets that get a row in the table: all, or the worst of many.
std::vector<std::size_t> listed_targets(const TableScores& scored, plot::Page& page) {
  std::vector<std::size_t> all = scored.scored_targets();
  if (all.size() <= most_listed_targets) return all;
  std::vector<Metrics> scores;
  scores.reserve(all.size());
  for (const std::size_t t : all) scores.push_back(scored.scores[t]->metrics());
  page.paragraph(
      {fmt::format("There are {} targets. {} The table has those that it predicts worst.",
                   all.size(), summary_of(scores))});
  std::vector<std::size_t> worst = worst_targets(scores, most_listed_targets);
  for (std::size_t& t : worst) t = all[t];
  return worst;
}

plot::Grid grid_of(const LoadedModel& model, const TableScores& scored,
                   const std::vector<std::size_t>& targets) {
  plot::Grid grid{{"target"}, {}};
  for (const auto& [name, value] : headline(*scored.scores[targets[0]]))
    grid.header.push_back(name);
  for (const std::size_t t : targets) {
    Names& row = grid.rows.emplace_back(Names{model.spec(t).target.name});
    for (const auto& [name, value] : headline(*scored.scores[t]))
      row.push_back(number_text(value, 4));
  }
  return grid;
}

plot::Sentence definitions(const Scores& scores) {
  Names parts;
  for (const auto& [name, value] : headline(scores))
    parts.push_back(fmt::format("{}: {}.", name, meaning_of_score(name)));
  return {join(parts, " ")};
}

}  // namespace

std::string report(const LoadedModel& model, const TableScores& scored, const std::string& method,
                   int threads, const Fetch& fetch) {
  const Design& design = model.spec().design;
  Names kernels;
  for (std::size_t t = 0; t < model.targets.size(); ++t) {
    const std::string& kernel = model.spec(t).design.kernel;
    if (std::ranges::count(kernels, kernel) == 0) kernels.push_back(kernel);
  }
  plot::Page page("Evaluation of the model on " + Path(scored.title).filename().string());
  page.paragraph(
      {fmt::format("ShardGP {} wrote this report. The model is {}. Its kernel is {} and its "
                   "likelihood is {}. {}",
                   version(), find_method(design.method).title(design), join(kernels, " or "),
                   design.likelihood, method)});
  if (model.is_correlated()) {
    page.paragraph({fmt::format("The targets are correlated: they are a mix of {}.",
                                count_of(design.latents, "latent function"))});
  }
  if (const std::string& offset = model.spec().target.offset_column; !offset.empty())
    page.paragraph({fmt::format(
        "The scores use the offset {}. The plots of the inputs set it to 0.", shown(offset))});
  if (scored.dropped > 0)
    page.paragraph({fmt::format("The scores leave out {} with missing values.",
                                count_of(scored.dropped, "row")),
                    plot::Tone::note});
  if (!scored.extrapolation.empty()) page.paragraph({scored.extrapolation + '.', plot::Tone::note});
  std::vector<std::size_t> targets = listed_targets(scored, page);
  page.table(grid_of(model, scored, targets));
  page.paragraph(definitions(*scored.scores[targets[0]]));
  add_joint_figures(page, model, scored);

  constexpr std::size_t worst_in_full = 2;
  if (scored.scored_targets().size() > most_listed_targets) targets.resize(worst_in_full);
  for (const std::size_t t : targets) {
    const auto predict = [&](const Chunk& rows, bool intervals) {
      fetch(t, rows);
      return model.predictor(t).predict(rows, {}, intervals, threads).numbers;
    };
    const ReportTarget subject{model, scored, t, threads, predict};
    const Scores& scores = *scored.scores[t];
    page.section(subject.target().name);
    for (const plot::Sentence& sentence : verdict(subject)) page.paragraph(sentence);
    for (const std::string& advice :
         {advice_on_inducing_points(model, t), advice_on_neighbours(model.targets[t])}) {
      if (!advice.empty()) page.paragraph({advice});
    }
    if (subject.sample.count() == 0) continue;
    if (const auto* numbers = dynamic_cast<const NumberScores*>(&scores)) {
      add_number_figures(page, subject, *numbers);
      add_maps(page, subject);
    } else {
      add_class_figures(page, subject, dynamic_cast<const ClassScores&>(scores));
    }
    add_training_curve(page, subject);
    add_input_figures(page, subject);
  }
  return page.html();
}

}  // namespace shardgp
