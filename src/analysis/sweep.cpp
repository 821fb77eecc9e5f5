#include "analysis/sweep.hpp"

#include <set>

#include "io/description.hpp"
#include "io/table_writer.hpp"
#include "plot/chart.hpp"
#include "train/option_value.hpp"
#include "train/settings.hpp"

namespace shardgp {
namespace {

constexpr double negligible = 0.02;  // nats a row

// The settings of each run, in order.
std::vector<Settings> plan(const Settings& given) {
  std::set<Index> sizes;
  for (const std::string& word : split_list(given.at("inducing")))
    sizes.insert(OptionValue("inducing", word).integer(1, most_inducing));
  if (sizes.empty()) fail(Fault::options, "--inducing needs a list, such as 32,64,128");
  std::vector<Settings> runs;
  for (const std::string& method : split_list(lowercase(given.at("method")))) {
    Settings run = given;
    run["method"] = method;
    if (method != "pep" && given.at("method") != method) run.erase("pep-alpha");
    for (const char* key : {"layers", "width", "samples"}) {
      if (method != "deep" && given.at("method") != method) run.erase(key);
    }
    for (const Index m : sizes) {
      run["inducing"] = std::to_string(m);
      run["out"] =
          Path(given.at("out")) / (method == "exact" ? method : fmt::format("{}-{}", method, m));
      if (m != *sizes.begin()) {
        run["init-from"] = Path(run["out"]) / "start.h5";
        run.erase("inducing-file");
      }
      check_combination(read_options(run));
      runs.push_back(run);
      if (method == "exact") break;
    }
  }
  return runs;
}

// So that a sweep that is stopped and resumed never meets runs of the one that it replaces.
void clear_runs(const std::vector<Settings>& runs, bool overwrite) {
  for (const Settings& run : runs) {
    for (const char* name :
         {run_file::model, run_file::checkpoint, run_file::previous_checkpoint}) {
      const Path file = Path(run.at("out")) / name;
      if (!is_there(file)) continue;
      if (!overwrite) {
        fail(Fault::options,
             "{} already holds a run; add --resume to continue the sweep or --overwrite to replace "
             "it",
             run.at("out"));
      }
      if (std::error_code error; !std::filesystem::remove(file, error)) fail_to_write(file);
    }
  }
}

// A model that is too small gives up on inputs, whose lengthscales then grow so long that no
// gradient brings them back. Before it grows, those restart as short as the shortest.
Blocks second_chance(SavedModel model) {
  constexpr double given_up = 4;  // times the shortest, each relative to its starting value
  for (SavedModel::Entry& target : model.targets) {
    const Parameters& parameters = target.fitted.gp->parameters();
    Vector values = parameters.constrain(target.fitted.point.theta);
    for (const Parameters::Entry& entry : parameters.entries()) {
      if (!entry.name.ends_with("lengthscale")) continue;
      const Eigen::ArrayXd start = entry.slice.of(parameters.starting_values());
      const Eigen::ArrayXd growth = entry.slice.of(values).array() / start;
      const double least = std::min(growth.minCoeff(), given_up * given_up);
      entry.slice.of(values) = start * (growth > given_up * least).select(least, growth);
    }
    target.fitted.point.theta = parameters.unconstrain(values);
    target.findings.clear();
  }
  return model.save();
}

Trial trial_of(const SavedModel& model, const Path& folder, double seconds) {
  Trial trial{model.spec().design.method, model.spec().design.inducing, folder, seconds, {}};
  for (const SavedModel::Entry& entry : model.targets) {
    Figures figures;
    for (const char* name : {"nlpd", "rmse", "coverage95", "accuracy"}) {
      const auto found = entry.findings.find(std::string("validation_") + name);
      if (found != entry.findings.end()) figures.emplace_back(name, found->second);
    }
    trial.targets.emplace_back(entry.fitted.gp->spec().target.name, figures);
  }
  return trial;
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
    for (const auto& [target, figures] : trial.targets) {
      table += fmt::format("\n{},{},{:.3f},{}", trial.method, trial.inducing, trial.seconds,
                           csv_cell(target));
      for (const auto& [name, value] : figures) {
        table += fmt::format(",{}", value);
        entry["targets"][target][name] = value;
      }
    }
    json["trials"].push_back(entry);
  }
  replace_text(folder / "sweep.csv", table + '\n');
  replace_text(folder / "sweep.json", json_text(json));
  replace_text(folder / "sweep.svg", chart_of(sweep));
}

}  // namespace

double Trial::nlpd() const {
  double sum = 0;
  for (const auto& [name, figures] : targets) sum += figure(figures, "nlpd");
  return sum / static_cast<double>(targets.size());
}

const Trial& Sweep::recommended() const {
  const Trial* choice = &*std::ranges::min_element(trials, {}, &Trial::nlpd);
  const Trial& best = *choice;
  for (const Trial& trial : trials) {
    const bool as_good =
        std::ranges::equal(trial.targets, best.targets, [](const auto& own, const auto& other) {
          return figure(own.second, "nlpd") <= figure(other.second, "nlpd") + negligible;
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
      choice.method != "exact" &&
      choice.inducing == std::ranges::max(trials, {}, &Trial::inducing).inducing;
  return fmt::format("Recommended: --method {} --inducing {}, which is in {}. {}", choice.method,
                     choice.inducing, choice.folder.string(),
                     is_largest
                         ? "It is the largest that was tried, so a larger one may be better still."
                         : fmt::format("No larger model gains over {} nats a row.", negligible));
}

Sweep sweep(Settings settings, Team& team, const Observer& observer) {
  settings.try_emplace("method", "auto");
  if (!settings.contains("validation")) settings.try_emplace("holdout", "0.1");
  const std::vector<Settings> runs = plan(settings);
  const TrainOptions options = read_options(runs.front());
  if (!options.holdout && options.validation.empty())
    fail(Fault::options, "a sweep needs --holdout or --validation");
  if (!options.resume) team.leader([&] { clear_runs(runs, options.overwrite); });

  Sweep result;
  Observer quiet = observer;  // every run would say the same of the table
  quiet.notice = [](const std::string&) {};
  std::optional<SavedModel> last;
  for (const Settings& run : runs) {
    observer.notice(fmt::format("\nTraining {}.", run.at("out")));
    const bool grows = last && run.contains("init-from") &&
                       Path(run.at("init-from")).parent_path() == run.at("out");
    if (grows) {
      team.leader([&] {
        std::error_code ignored;  // writing will say why
        std::filesystem::create_directories(run.at("out"), ignored);
        const bool is_fixed = std::ranges::count(options.fix, "kernel") > 0;
        write_archive(run.at("init-from"), "model", is_fixed ? last->save() : second_chance(*last));
      });
    }
    const Training training = train(run, team, last ? quiet : observer);
    if (!training.finished || !training.model) return result;
    last = training.model;
    result.trials.push_back(trial_of(
        *last, run.at("out"), training.total_seconds + (grows ? result.trials.back().seconds : 0)));
    team.leader([&] { write_results(result, settings.at("out")); });
  }
  result.finished = true;
  return result;
}

}  // namespace shardgp
