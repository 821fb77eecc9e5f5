#include "sweep/best.hpp"

#include "analysis/input_space.hpp"
#include "analysis/loaded_model.hpp"
#include "core/json.hpp"
#include "job/run_files.hpp"
#include "linalg/blas_threads.hpp"
#include "options/saved_options.hpp"
#include "sweep/race.hpp"
#include "sweep/race_folder.hpp"
#include "sweep/ranking_text.hpp"
#include "sweep/sweep.hpp"
#include "sweep/sweep_folder.hpp"

namespace shardgp {
namespace {

constexpr double held_out_share = 0.2;
constexpr double most_held_out_rows = 4000;
constexpr Index fewest_rows_to_compare = 20;

// Times the predictions of rank 0, at points all over the training range. Collective.
double seconds_to_predict_a_row(const SavedModel& saved, Team& team) {
  constexpr Index count = 256;
  const blas::OneThread one_thread;
  const LoadedModel model(saved);
  const InputSpace space(model);
  RandomSequence sequence({0, Stream::subsample}, 0);
  const Chunk rows = space.rows_at(
      Matrix(Matrix::NullaryExpr(space.size(), count, [&] { return sequence.uniform(); })));
  const double began = team.now();
  model.fetch_for(team.leads() ? rows : Chunk(), {team});
  team.leader([&] {
    for (const auto& predictor : model.predictors) std::ignore = predictor->predict(rows, {});
  });
  return (team.now() - began) / count;
}

TrialResult result_of(const TrainingResult& training, const SavedModel& model, const Path& folder,
                      Team& team) {
  const Trial trial = trial_of(model, folder, 0);
  TrialResult result{.steps = training.steps, .nlpd = trial.nlpd(), .method = trial.method};
  double log_rmse = 0;
  double coverage = 0;
  for (const auto& [target, metrics] : trial.targets) {
    log_rmse += std::log(std::max(metric(metrics, "rmse"), 1e-300));
    coverage += metric(metrics, "coverage95");
  }
  result.rmse = std::exp(log_rmse / static_cast<double>(trial.targets.size()));
  result.coverage = coverage / static_cast<double>(trial.targets.size());
  if (!std::isfinite(result.nlpd)) result.nlpd = std::numeric_limits<double>::max();
  result.seconds_a_row = seconds_to_predict_a_row(model, team);
  team.leader([&] {
    result.bytes = static_cast<double>(std::filesystem::file_size(folder / run_file::model));
  });
  return result;
}

void require_enough_rows(Index rows) {
  if (rows >= fewest_rows_to_compare) return;
  fail(Fault::data,
       "--method best needs {} usable rows to compare models on, and there are {}; use --method "
       "auto",
       fewest_rows_to_compare, rows);
}

class BestModelSearch {
 public:
  BestModelSearch(TrainOptions options, Team& team, const Observer& observer,
                  const SourceMaker& make_source)
      : options_(std::move(options)), team_(team), observer_(observer), make_source_(make_source) {}

  TrainingResult run() {
    open();
    try {
      hold_trials();
    } catch (const Stopped&) {
      observer_.notice(
          "The trials are not finished, so there is no model yet. Their results so far are kept.");
      TrainingResult stopped;
      stopped.ranks = team_.size();
      stopped.summarise({{"method", best_method}});
      return stopped;
    } catch (const Error&) {
      if (folder_ && !race_.has_result()) folder_->give_up();
      throw;
    }
    return train_winner();
  }

 private:
  void open() {
    const JobOptions job = options_.job;
    if (job.resume && job.overwrite) fail(Fault::options, "give --resume or --overwrite, not both");
    if (job.resume && job.out.empty())
      fail(Fault::options, "--resume needs --out, the folder of the run");
    if (!options_.model.start.init_from.empty())
      fail(Fault::options,
           "--method best tries several kinds of model, so it cannot use --init-from");
    const StateDict found = team_.from_leader([&] {
      folder_ = std::make_unique<RaceFolder>(options_, observer_.warn);
      StateDict entries = folder_->record();
      entries.set("folder", folder_->path().string());
      return entries;
    });
    trials_ = found.get<std::string>("folder");
    if (found.has("race/held_out_rows")) {
      options_ = read_train_options(
          resume_options(options_.given, found.part("settings"), train_options(),
                         "leave the option out, or start again with --overwrite"));
      race_ = Race::load(found.part("race"));
      holdout_ = found.get<std::string>("holdout");
    } else {
      plan_race();
    }
    save();
  }

  [[nodiscard]] Index count_rows(const TableFiles& files, bool is_training) const {
    Table table = is_training && make_source_ ? Table(make_source_()) : Table(files, team_);
    table.count_rows(team_);
    return table.rows();
  }

  void plan_race() {
    if (options_.data.files.paths.empty() && !make_source_)
      fail(Fault::options, "--data is missing; name the table to train on");
    const Index rows = count_rows(options_.data.files, true);
    require_enough_rows(rows);
    const double share = options_.data.holdout.value_or(
        std::min(held_out_share, most_held_out_rows / static_cast<double>(rows)));
    const std::string& file = options_.validation.file;
    if (file.empty()) holdout_ = fmt::format("{}", share);
    const Index held_out = file.empty() ? std::llround(share * static_cast<double>(rows))
                                        : count_rows({{file}, options_.data.files.reading}, false);
    race_ = Race(candidates_for(options_.given, rows), std::max<Index>(held_out, 1));
  }

  // Only the first trial shows how many of the rows are usable.
  void replan_race(const SavedModel& first) {
    const Index rows = first.usage.table_rows - first.usage.dropped;
    require_enough_rows(rows);
    const Index held_out = holdout_.empty() ? race_.held_out_rows() : rows - first.rows;
    const std::vector<Candidate> candidates = candidates_for(options_.given, rows);
    require_use_of_own_options(options_.given, candidates);
    race_ = Race(candidates, std::max<Index>(held_out, 1));
    observer_.notice(fmt::format("Trying several models, and scoring {} on {}.",
                                 first.is_correlated() ? "their latent GPs" : "them",
                                 count_of(held_out, "held-out row")));
  }

  void save() {
    team_.leader([&] {
      StateDict entries;
      entries.nest("settings", save_options(options_.given, train_options()));
      entries.nest("race", race_.save());
      entries.set("holdout", holdout_);
      folder_->write_record(entries);
    });
  }

  // Returns the user's options with those of a candidate. Any `--steps` is an upper limit.
  [[nodiscard]] OptionMap options_of(const Candidate& candidate, std::optional<Index> steps) const {
    OptionMap given = candidate.options;
    given.insert(options_.given.begin(), options_.given.end());
    for (const char* name : {"resume", "overwrite", "max-time"}) given.erase(name);
    const Index most = options_.model.optimizer.steps.value_or(OptionValue::unlimited);
    if (steps) given["steps"] = std::to_string(std::min(*steps, most));
    return without_other_methods_options(std::move(given));
  }

  // Trains in the options' folder, and resumes if that has a run of this race. Each run has a team
  // of its own, since a team that has met its deadline stays stopped.
  TrainingResult launch(TrainOptions run, double share_of_time, const Observer& observer) {
    bool resumes = false;
    team_.leader([&] { resumes = !run.job.out.empty() && has_current_run(run.job.out); });
    run.job.resume = team_.any(resumes);
    run.job.overwrite = !run.job.resume;  // `RaceFolder` has checked what will be replaced
    if (options_.job.max_seconds)
      run.job.max_seconds = share_of_time * *options_.job.max_seconds - (team_.now() - began_);
    Team own(team_.reducer(), team_.stop());
    return train_on_table(run, own, observer, make_source_ ? make_source_() : nullptr);
  }

  // The trials get half of `--max-time`, but for the first, which may take all.
  void hold_trials() {
    while (Race::Entrant* entrant = race_.next()) {
      try {
        try_once(*entrant);
      } catch (const Error& error) {
        const bool is_unsuitable = error.fault() == Fault::options || error.fault() == Fault::data;
        // The first candidate has read the same table, unless that has changed since.
        if (!is_unsuitable || !race_.has_result() || !entrant->trials.empty()) throw;
        entrant->refusal = error.what();
      }
      save();
    }
  }

  void try_once(Race::Entrant& entrant) {
    const double began = team_.now();
    const Candidate candidate = entrant.candidate;
    const Index steps = entrant.next_steps();
    OptionMap given = options_of(candidate, steps > 0 ? std::optional(steps) : std::nullopt);
    given["out"] = trials_ / candidate.name;
    given["patience"] = "0";
    if (!holdout_.empty()) given["holdout"] = holdout_;
    // The winner's run gives the notices and the warnings about the table.
    const Notify silence = [](const std::string&) {};
    const TrainingResult training =
        launch(read_train_options(given), race_.has_result() ? 0.5 : 1, {silence, silence});
    if (!training.finished || !training.model) {
      if (team_.any(team_.stop() && team_.stop()()) || !race_.has_result()) throw Stopped();
      race_.is_cut_short = true;
      observer_.notice("Half of --max-time has passed, so no more models are tried.");
      return;
    }
    TrialResult result = result_of(training, *training.model, given["out"], team_);
    result.is_final = result.steps < steps || steps == 0;
    result.seconds = team_.now() - began;
    result = load_fields<TrialResult>(team_.from_leader([&] { return save_fields(result); }));
    if (race_.has_result()) {
      entrant.trials.push_back(result);
    } else {
      replan_race(*training.model);
      race_.next()->trials.push_back(result);
    }
    observer_.notice(fmt::format(
        "  {:<18} NLPD {:<10} {}after {}", candidate.name, number_text(result.nlpd, 5),
        std::isnan(result.rmse) ? "" : fmt::format("RMSE {:<11} ", number_text(result.rmse, 5)),
        count_of(result.steps, "step")));
  }

  TrainingResult train_winner() {
    team_.leader([&] { folder_->remove_trials(); });
    const Candidate& winner = race_.leader().candidate;
    OptionMap given = options_of(winner, race_.final_steps());
    for (const char* name : {"holdout", "validation", "patience"}) given.erase(name);
    TrainOptions run = read_train_options(given);
    run.ranking = race_.ranking().dump();
    std::string flags;
    for (const auto& [name, value] : winner.options) flags += fmt::format(" --{} {}", name, value);
    if (const auto steps = run.model.optimizer.steps) flags += fmt::format(" --steps {}", *steps);
    observer_.notice(fmt::format("{}\n\nThe winner is {}, which is now trained on all rows:{}\n",
                                 ranking_text(race_), winner.name, flags));
    return launch(std::move(run), 1, observer_);
  }

  TrainOptions options_;
  Team& team_;
  const Observer& observer_;
  const SourceMaker& make_source_;
  const double began_ = team_.now();
  std::unique_ptr<RaceFolder> folder_;  // null except on rank 0
  Path trials_;
  std::string holdout_;  // the value of `--holdout` in the trials, or empty with `--validation`
  Race race_;
};

// An ordinary run in a folder that may hold a finished race. Resuming the winner keeps its ranking,
// and a new run removes the race as soon as it has taken a step.
TrainingResult train_beside_race(TrainOptions options, Team& team, Observer observer,
                                 std::unique_ptr<Source> source) {
  const Path out = options.job.out;
  if (out.empty()) return train_on_table(options, team, observer, std::move(source));
  if (options.job.resume) {
    const StateDict record = team.from_leader([&] { return RaceFolder::record_in(out); });
    if (!record.empty()) options.ranking = Race::load(record.part("race")).ranking().dump();
    return train_on_table(options, team, observer, std::move(source));
  }
  bool is_pending = team.leads();
  const auto forget = [&] {
    if (std::exchange(is_pending, false)) RaceFolder::forget(out);
  };
  observer.progress = [&forget, progress = observer.progress](const StepRecord& record) {
    forget();
    progress(record);
  };
  TrainingResult result = train_on_table(options, team, observer, std::move(source));
  if (result.model) team.leader(forget);
  return result;
}

}  // namespace

TrainingResult train_or_choose(const TrainOptions& options, Team& team, const Observer& observer,
                               const SourceMaker& make_source) {
  const JobOptions& job = options.job;
  bool resumes_race = false;
  team.leader(
      [&] { resumes_race = job.resume && !job.out.empty() && RaceFolder::is_unfinished(job.out); });
  if (team.any(resumes_race) || options.model.design.method == best_method)
    return BestModelSearch(options, team, observer, make_source).run();
  return train_beside_race(options, team, observer, make_source ? make_source() : nullptr);
}

}  // namespace shardgp
