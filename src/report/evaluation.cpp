#include "report/evaluation.hpp"
#include "files/replacement.hpp"
#include "job/run_files.hpp"
#include "methods/neighbours.hpp"
#include "options/job_options.hpp"
#include "options/table_options.hpp"
#include "report/parts.hpp"
#include "report/report.hpp"

namespace shardgp {
namespace {

TargetEvaluation evaluation_of(const ReportTarget& subject) {
  const Scores& scores = subject.scores();
  Names sentences;
  for (const plot::Sentence& sentence : verdict(subject)) sentences.push_back(sentence.text);
  TargetEvaluation result{subject.target().name,
                          scores.metrics(),
                          {},
                          join(sentences, " "),
                          static_cast<Index>(subject.rows())};
  if (const auto* classes = dynamic_cast<const ClassScores*>(&scores)) {
    for (Index c = 0; c < classes->confusion().rows(); ++c) {
      const auto counts = classes->confusion().row(c).cast<Index>().eval();
      result.confusion.emplace_back(counts.begin(), counts.end());
    }
  }
  return result;
}

}  // namespace

Option report_option() {
  return {"report",
          "FILE",
          "",
          Option::Scope::launch,
          Option::Form::path,
          "Also write an HTML page of plots, each with an explanation."};
}

OptionTable evaluation_options() {
  using enum Option::Scope;
  using enum Option::Form;
  const OptionTable own = {
      required({"data", "FILE...", "", launch, paths,
                "Files with the inputs and the targets. Columns are matched by name."}),
      report_option(),
      {"held-out", "", "false", launch, flag,
       "The data is the training table: score only the rows that --holdout kept out of training."},
      prediction_neighbours_option(),
      threads_option()};
  return concatenate({own, reading_options(), {allow_unseen_option()}});
}

EvaluationOptions read_evaluation_options(const OptionReader& given) {
  return {read_table_files(given), given("held-out").flag(), given("report").text()};
}

Evaluation evaluate_table(const LoadedModel& model, const EvaluationOptions& options,
                          const Context& context, const Notify& warn,
                          std::unique_ptr<Source> source) {
  Team& team = context.team;
  team.leader([&] { check_output(options.report, options.files.all()); });
  ModelTable table(options.files, model, WantedTargets::some, team, warn, std::move(source));
  const LoadedModel part = model.only(table.selection().targets);
  const TableScores scored = score_table(part, table, options.held_out, context, warn);
  if (!scored.extrapolation.empty()) warn(scored.extrapolation);
  Names unscored = model.target_names();
  for (const std::size_t t : scored.scored_targets())
    std::erase(unscored, part.spec(t).target.name);
  if (!unscored.empty()) {
    warn(fmt::format("{} has no values of {}, so only the other targets are scored", scored.title,
                     some_of(unscored)));
  }
  return present_scores(part, scored, options.report,
                        fmt::format("It was trained on {}, and is scored here on {}.",
                                    count_of(model.rows, "row"), count_of(scored.rows, "row")),
                        context);
}

Evaluation present_scores(const LoadedModel& model, const TableScores& scored,
                          const std::string& report_path, const std::string& method,
                          const Context& context) {
  if (scored.scored_targets().empty())
    fail(Fault::data, "no row of {} that is to be scored has a value of a target", scored.title);
  if (!report_path.empty()) {
    Chunk wanted;  // stays empty on the other ranks
    const auto write = [&](const Team::Errand& ask) {
      const auto fetch = [&](std::size_t target, const Chunk& rows) {
        wanted = rows;
        ask(std::to_string(target));
      };
      replace_text(report_path, report(model, scored, method, context.threads, fetch));
    };
    context.team.leader(write, [&](const std::string& target) {
      model.predictor(std::stoul(target)).fetch_for(wanted, context);
      return "";
    });
  }
  Evaluation result{scored.rows, scored.dropped, {}};
  for (const std::size_t t : scored.scored_targets())
    result.targets.push_back(evaluation_of({model, scored, t, context.threads}));
  return result;
}

}  // namespace shardgp
