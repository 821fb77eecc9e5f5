#include "decisions/suggest.hpp"

#include "analysis/extrapolation.hpp"
#include "analysis/input_tables.hpp"
#include "analysis/tasks.hpp"
#include "decisions/acquisitions.hpp"
#include "decisions/first_design.hpp"
#include "options/job_options.hpp"

namespace shardgp {
namespace {

constexpr Index most_suggestions = 1000;
constexpr Index most_first_runs = 1'000'000;

void require_a_choice(const InputSpace& space) {
  if (space.size() == 0) {
    fail(Fault::options,
         "give --model for the next runs of a model, or --bounds for a first design");
  }
  for (Index k = 0; k < space.size(); ++k) {
    if (!space[k].is_fixed()) return;
  }
  fail(Fault::data, "the bounds leave nothing to choose, since every input has only one value");
}

CandidateScan scan_of(ModelTable& table, const LoadedModel& model, Team& team,
                      const Notify& progress, const Notify& warn) {
  return [&](const std::function<void(const Chunk&)>& visit) {
    ExtrapolationCheck extrapolation(model);
    ProgressLines lines("Scoring the candidates", team, progress);
    const RowRange mine = table.table().share(team);
    work_in_parts(mine, rows_per_chunk(table.selection().width()), team, [&](RowRange part) {
      const Chunk& rows = table.reader().read(part);
      extrapolation.add(rows);
      if (rows.count() > 0) visit(rows);
      lines.reach(part.end() - mine.first, mine.count);
      return true;
    });
    table.count_dropped(team, warn);
    if (const std::string finding = extrapolation.conclude(table.table(), team); !finding.empty())
      warn(finding);
  };
}

}  // namespace

OptionTable suggestion_options() {
  return concatenate(
      {{required({.name = "count",
                  .placeholder = "N",
                  .fallback = "",
                  .help = fmt::format("How many runs to suggest: up to {} with a model.",
                                      most_suggestions)}),
        bounds_option()},
       goal_options(),
       {limit_option("subject-to", "With --minimize or --maximize: a limit on a target."),
        seed_option(), threads_option()}});
}

SuggestionRequest read_suggestion_request(const OptionReader& given, const LoadedModel* model) {
  if (model == nullptr) {
    for (const char* name : {"minimize", "maximize", "subject-to"}) {
      if (!given(name).text().empty())
        fail(Fault::options, "--{} needs --model; a first design only fills the bounds", name);
    }
    return {given("count").integer(1, most_first_runs)};
  }
  model->predictor(0).require_numbers("suggest");
  SuggestionRequest request{given("count").integer(1, most_suggestions), read_goal(given, *model),
                            read_limits(given, "subject-to", *model)};
  if (!request.goal && !request.limits.empty())
    fail(Fault::options, "--subject-to needs --minimize or --maximize");
  return request;
}

Chunk suggest_runs(const LoadedModel* model, const InputSpace& space, ModelTable* candidates,
                   const SuggestionRequest& request, const Context& context, const Notify& progress,
                   const Notify& warn) {
  if (candidates == nullptr) require_a_choice(space);
  Chunk runs;
  if (model == nullptr) {
    context.team.each([&] { runs = first_design(space, request.count, context.seed); });
  } else {
    if (candidates == nullptr) require_few_inputs(space, "suggest");
    if (request.goal) warn_of_caveats(*model, warn);
    const Region region{space, candidates == nullptr
                                   ? CandidateScan()
                                   : scan_of(*candidates, *model, context.team, progress, warn)};
    const Acquisition acquisition =
        request.goal ? expected_improvement(*model, region, *request.goal, request.limits, context,
                                            progress, warn)
                     : variance_reduction(*model, region, context, progress);
    runs = pick_batch(*model, acquisition, request.count, context, progress);
  }
  if (runs.count() == 0) {
    fail(Fault::data,
         "every {} has been run already, and the model finds no noise that a repeat would average "
         "out",
         candidates == nullptr ? "design within the bounds" : "candidate");
  }
  if (runs.count() < request.count) {
    warn(fmt::format("only {} of the {} runs could be suggested, since any other would be a repeat",
                     runs.count(), request.count));
  }
  return runs;
}

}  // namespace shardgp
