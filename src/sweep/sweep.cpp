#include "sweep/sweep.hpp"

#include <set>

#include "core/json.hpp"
#include "files/replacement.hpp"
#include "methods/candidates.hpp"
#include "methods/catalogue.hpp"
#include "options/option_value.hpp"
#include "plot/chart.hpp"
#include "sweep/sweep_folder.hpp"
#include "writers/table_writer.hpp"

namespace shardgp {
namespace {

constexpr double negligible = 0.02;  // a difference in NLPD, in nats per row

// Returns the options for one method's runs. If the sweep has several methods, the options that
// belong to the other methods are removed.
OptionMap options_for(const std::string& method, OptionMap given) {
  if (std::exchange(given["method"], method) == method) return given;
  return without_other_methods_options(std::move(given));
}

bool has_sizes(const std::string& method) {
  return method == "auto" || find_method(method).traits.has_inducing_points;
}

// Returns the options of each run, in the order of training.
std::vector<TrainOptions> plan(const OptionMap& given) {
  std::set<Index> sizes;
  for (const std::string& word : split_list(given.at("inducing")))
    sizes.insert(OptionValue("inducing", word).integer(1, most_inducing));
  if (sizes.empty()) fail(Fault::options, "--inducing needs a list, such as 32,64,128");

  std::vector<TrainOptions> runs;
  for (const std::string& method :
       OptionValue("method", with_usual_spelling(given).at("method")).choices(method_names())) {
    OptionMap run = options_for(method, given);
    if (!has_sizes(method)) {
      run.erase("inducing");
      run["out"] = Path(given.at("out")) / method;
      runs.push_back(read_train_options(run));
      continue;
    }
    for (const Index m : sizes) {
      run["inducing"] = std::to_string(m);
      run["out"] = Path(given.at("out")) / fmt::format("{}-{}", method, m);
      if (m != *sizes.begin()) {
        run["init-from"] = Path(run["out"]) / sweep_file::start;
        run.erase("inducing-file");
      }
      runs.push_back(read_train_options(run));
    }
  }
  if (runs.empty()) fail(Fault::options, "--method needs a list, such as sgpr,svgp");
  return runs;
}

std::string chart_of(const Sweep& sweep) {
  plot::Chart chart({"seconds of training", true}, {"held-out NLPD (lower is better)"}, 640, 400);
  std::map<std::string, std::vector<const Trial*>> methods;
  for (const Trial& trial : sweep.trials) methods[trial.method].push_back(&trial);
  int colour = 0;
  for (const auto& [method, trials] : methods) {
    plot::Values seconds;
    plot::Values nlpd;
    Names sizes;
    for (const Trial* trial : trials) {
      seconds.push_back(trial->seconds);
      nlpd.push_back(trial->nlpd());
      sizes.push_back(std::to_string(trial->inducing));
    }
    chart.line(seconds, nlpd, {colour, fmt::format("{}, m = {}", method, join(sizes))})
        .points(seconds, nlpd, {colour});
    ++colour;
  }
  return chart.svg("Held-out error against the time of training");
}

void write_results(const Sweep& sweep, const Path& folder) {
  std::string table = "method,inducing,seconds,target";
  for (const auto& [name, value] : sweep.trials[0].targets[0].second) table += ',' + name;
  const auto describe = [](const Trial& trial) {
    return Json{{"method", trial.method},
                {"inducing", trial.inducing},
                {"folder", trial.folder.string()},
                {"seconds", trial.seconds}};
  };
  Json json = {{"recommended", describe(sweep.recommended())}};
  for (const Trial& trial : sweep.trials) {
    Json entry = describe(trial);
    for (const auto& [target, metrics] : trial.targets) {
      table += fmt::format("\n{},{},{:.3f},{}", trial.method, trial.inducing, trial.seconds,
                           csv_cell(target));
      for (const auto& [name, value] : metrics) {
        table += fmt::format(",{}", value);
        entry["targets"][target][name] = value;
      }
    }
    json["trials"].push_back(entry);
  }
  // The JSON file is written first, because it shows that the other two files belong to a sweep.
  replace_text(folder / sweep_file::json, json_text(json));
  replace_text(folder / sweep_file::table, table + '\n');
  replace_text(folder / sweep_file::chart, chart_of(sweep));
}

bool grows_from_a_smaller_run(const TrainOptions& run) {
  return run.model.start.init_from == Path(run.job.out) / sweep_file::start;
}

// Returns the training time, in seconds, of the model from which a run started. That need not be
// the previous run's model, because a sweep may be resumed with a different list of sizes.
double seconds_before(const Trial& trial, const Sweep& sweep, Team& team) {
  const std::string entry = "targets/0/design/inducing";
  const StateDict start = team.from_leader([&] {
    return peek_archive(trial.folder / sweep_file::start, {entry}).value_or(StateDict());
  });
  double seconds = 0;
  for (const Trial& earlier : sweep.trials) {
    if (start.has(entry) && earlier.method == trial.method &&
        earlier.inducing == start.get<Index>(entry))
      seconds = earlier.seconds;
  }
  return seconds;
}

// Trains one run, or resumes it if it has a checkpoint. `smaller` is the model of the run before.
TrainingResult train_run(TrainOptions run, const SweepFolder* folder,
                         const std::optional<SavedModel>& smaller, Team& team,
                         const Observer& observer) {
  const bool grows = grows_from_a_smaller_run(run);
  bool resumes = false;
  team.leader([&] {
    resumes = folder->resumes(run.job.out);
    if (resumes || !grows || !smaller) return;
    create_folder(run.job.out);
    write_archive(run.model.start.init_from, "model", smaller->save());
  });
  run.job.resume = team.any(resumes);
  run.job.overwrite = !run.job.resume;  // `SweepFolder` has checked what will be replaced
  if (run.job.resume && grows) run.given.erase("init-from");  // its checkpoint says how it started
  return train_on_table(run, team, observer);
}

}  // namespace

Trial trial_of(const SavedModel& model, const Path& folder, double seconds) {
  Trial trial{model.spec().design.method, model.spec().design.inducing, folder, seconds, {}};
  for (const SavedModel::Entry& entry : model.gps()) {
    Metrics metrics;
    for (const char* name : {"nlpd", "rmse", "coverage95", "accuracy"}) {
      const auto found = entry.findings.find(std::string("validation_") + name);
      if (found != entry.findings.end()) metrics.emplace_back(name, found->second);
    }
    trial.targets.emplace_back(entry.fitted.gp->spec().target.name, metrics);
  }
  return trial;
}

double Trial::nlpd() const {
  double sum = 0;
  for (const auto& [name, metrics] : targets) sum += metric(metrics, "nlpd");
  return sum / static_cast<double>(targets.size());
}

const Trial& Sweep::recommended() const {
  const Trial* choice = &*std::ranges::min_element(trials, {}, &Trial::nlpd);
  const Trial& best = *choice;
  for (const Trial& trial : trials) {
    const bool as_good =
        std::ranges::equal(trial.targets, best.targets, [](const auto& own, const auto& other) {
          return metric(own.second, "nlpd") <= metric(other.second, "nlpd") + negligible;
        });
    if (as_good &&
        std::tie(trial.inducing, trial.seconds) < std::tie(choice->inducing, choice->seconds))
      choice = &trial;
  }
  return *choice;
}

std::string Sweep::advice() const {
  const Trial& choice = recommended();
  const bool is_largest =
      has_sizes(choice.method) &&
      choice.inducing == std::ranges::max(trials, {}, &Trial::inducing).inducing;
  return fmt::format(
      "Recommended: --method {}{}. This model is in {}. {}", choice.method,
      has_sizes(choice.method) ? fmt::format(" --inducing {}", choice.inducing) : "",
      choice.folder.string(),
      is_largest
          ? "It is the largest that was tried, so a larger one may be better still."
          : fmt::format("No larger model improves the held-out NLPD by more than {} nats per row.",
                        negligible));
}

Sweep sweep(OptionMap given, Team& team, const Observer& observer) {
  given.try_emplace("method", "auto");
  if (OptionReader(train_options(), given)("resume").flag()) {
    const std::vector<TrainOptions> planned = plan(given);
    given.merge(as_options(
        team.from_leader([&] { return as_entries(SweepFolder::saved_options(planned)); })));
  }
  if (!given.contains("validation")) given.try_emplace("holdout", "0.1");
  const std::vector<TrainOptions> runs = plan(given);
  for (const TrainOptions& run : runs) check_combination(run);
  if (!runs.front().validates()) fail(Fault::options, "a sweep needs --holdout or --validation");
  if (runs.front().job.resume && runs.front().job.overwrite)
    fail(Fault::options, "give --resume or --overwrite, not both");
  std::unique_ptr<SweepFolder> folder;  // on rank 0
  team.leader(
      [&] { folder = std::make_unique<SweepFolder>(given.at("out"), runs, observer.warn); });

  Sweep result;
  Observer quiet = observer;  // Every run would repeat the same notices about the table.
  quiet.notice = [](const std::string&) {};
  std::optional<SavedModel> last;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::string& out = runs[i].job.out;
    observer.notice(fmt::format("\nTraining {}.", out));
    TrainingResult training = train_run(runs[i], folder.get(), last, team, last ? quiet : observer);
    if (folder) folder->keep_marks();
    if (!training.finished || !training.model) return result;
    last = std::move(training.model);
    Trial trial = trial_of(*last, out, training.total_seconds);
    if (grows_from_a_smaller_run(runs[i])) trial.seconds += seconds_before(trial, result, team);
    result.trials.push_back(std::move(trial));
    team.leader([&] {
      if (folder->may_write_results_after(i)) write_results(result, given.at("out"));
    });
  }
  result.finished = true;
  return result;
}

}  // namespace shardgp
