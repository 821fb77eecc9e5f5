#include "job/job.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "job/loop.hpp"
#include "job/run_folder.hpp"
#include "linalg/blas_threads.hpp"
#include "options/config_file.hpp"
#include "options/saved_options.hpp"

namespace shardgp {
namespace {

// A checkpoint's `run/` entries.
struct RunState {
  Index step = 0;
  double seconds = 0;
  Index history_bytes = 0;
  // This is false if the job was stopped while loading. Its checkpoint then has options but no
  // model.
  bool prepared = false;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("step", self.step);
    field("seconds", self.seconds);
    field("history_bytes", self.history_bytes);
    field("prepared", self.prepared);
  }
};

class Job {
 public:
  Job(TrainingTask& task, JobOptions options, int threads, Team& team, const Observer& observer)
      : task_(task), options_(std::move(options)), team_(team), observer_(observer) {
    result_.ranks = team.size();
    result_.threads = threads;
  }

  JobResult run() {
    open_folder();
    try {
      prepare();
      train();
      task_.conclude([&](StepRecord record) { report(std::move(record)); });
      result_.finished = true;
    } catch (const Stopped&) {
      stop();
    }
    if (!targets_.empty()) result_.steps = std::ranges::max(steps_of_all());
    result_.total_seconds += result_.seconds;
    result_.estimated_memory = task_.memory_estimate();
    result_.summarise(task_.describe());
    in_folder([&](const Team::Errand& ask) {
      if (!targets_.empty()) folder_->flush_history();
      if (!targets_.empty() && (result_.finished || result_.steps > 0))
        folder_->write_model(task_.model(ask), result_.finished);
      folder_->write_summary(result_.summary);
    });
    return result_;
  }

 private:
  void in_folder(const std::function<void(const Team::Errand&)>& action) {
    if (options_.out.empty()) return;
    team_.leader(action, [&](const std::string& request) { return task_.answer(request); });
  }

  void open_folder() {
    if (options_.resume && options_.overwrite)
      fail(Fault::options, "give --resume or --overwrite, not both");
    if (options_.resume && options_.out.empty())
      fail(Fault::options, "--resume needs --out, the folder of the run");
    if (options_.max_seconds) team_.stop_after(options_.max_seconds.value_or(0));
    checkpoint_ = team_.from_leader([&] {
      if (options_.out.empty()) return StateDict();
      folder_ = std::make_unique<RunFolder>(
          options_, input_files(task_.option_values(), task_.option_table()), observer_.warn);
      return folder_->checkpoint_to_resume();
    });
    if (!checkpoint_.empty()) state_ = load_fields<RunState>(checkpoint_.part("run"));
    task_.adopt(checkpoint_);
    if (task_.step_limit().value_or(state_.step) < state_.step) {
      fail(Fault::options, "--steps is {}, but the run in {} is already at step {}",
           task_.step_limit().value_or(0), options_.out, state_.step);
    }
    result_.steps = result_.resumed_from_step = state_.step;
    result_.total_seconds = state_.seconds;
  }

  void prepare() {
    targets_ = task_.prepare();
    for (std::size_t i = 0; state_.prepared && i < targets_.size(); ++i)
      restore_progress(targets_[i], targets_[i].trainer->state(),
                       checkpoint_.part(fmt::format("state/{}", i)));
    checkpoint_ = {};
    validation_columns_ = task_.validation_columns();
    begin_folder();
    if (state_.prepared) {
      observer_.notice(fmt::format("Resuming from step {}.", state_.step));
      checkpointed_steps_ = steps_of_all();
    } else {
      write_checkpoint();
    }
  }

  void begin_folder() {
    in_folder([&](const Team::Errand& /*ask*/) {
      folder_->begin(config_text(task_.option_values(), task_.option_table()),
                     state_.history_bytes);
    });
  }

  void train() {
    team_.profile().reset();
    began_ = team_.now();
    Loop(targets_, options_, team_,
         {[&](StepRecord record) {
            result_.rows_processed += record.status.rows;
            report(std::move(record));
          },
          [&] { write_checkpoint(); }, observer_.warn})
        .run();
    stop_the_clock();
    write_checkpoint();
  }

  [[nodiscard]] double seconds() const { return began_ ? team_.now() - *began_ : result_.seconds; }

  void stop_the_clock() {
    if (!began_) return;
    result_.seconds = seconds();
    began_.reset();
    if (options_.profile) result_.profile = ProfileReport::collect(team_);
  }

  void report(StepRecord record) {
    record.seconds = result_.total_seconds + seconds();
    if (folder_) {
      folder_->add_to_history(record, validation_columns_);
      if (folder_->history_failed()) team_.ask_for_checkpoint();
    }
    observer_.progress(record);
  }

  [[nodiscard]] std::vector<Index> steps_of_all() const {
    std::vector<Index> steps;
    for (const TrainingTarget& target : targets_) steps.push_back(target.steps_done());
    return steps;
  }

  void write_checkpoint() {
    if (checkpointed_steps_ == steps_of_all()) return;
    const Profile::Scope scope(team_.profile(), Phase::checkpoint);
    in_folder([&](const Team::Errand& ask) {
      StateDict entries;
      entries.nest("settings", save_options(task_.option_values(), task_.option_table()));
      entries.nest("data", task_.fingerprints());
      RunState state = state_;
      state.prepared = !targets_.empty();
      if (state.prepared) {
        entries.merge(task_.model(ask));
        state.step = std::ranges::max(steps_of_all());
        if (state.step == 0) entries.training_rows = nullptr;  // nothing predicts from step 0
      }
      for (std::size_t i = 0; i < targets_.size(); ++i)
        entries.nest(fmt::format("state/{}", i), save_progress(targets_[i]));
      state.seconds += seconds();
      state.history_bytes = folder_->flush_history();
      entries.nest("run", save_fields(state));
      folder_->write_checkpoint(entries);
    });
    checkpointed_steps_ = steps_of_all();
  }

  // The checkpoint is written first, since the launcher may kill the job within a second.
  void stop() {
    if (targets_.empty() && state_.prepared) return;  // the checkpoint on disk is still current
    if (targets_.empty()) begin_folder();
    write_checkpoint();
    stop_the_clock();
  }

  TrainingTask& task_;
  const JobOptions options_;
  Team& team_;
  const Observer& observer_;
  std::unique_ptr<RunFolder> folder_;  // null except on rank 0
  StateDict checkpoint_;
  RunState state_;
  Names validation_columns_;
  std::span<TrainingTarget> targets_;
  std::optional<std::vector<Index>> checkpointed_steps_;
  std::optional<double> began_;
  JobResult result_;
};

}  // namespace

JobResult run_job(TrainingTask& task, const JobOptions& options, int threads, Team& team,
                  const Observer& observer) {
  const blas::OneThread one_thread;
  return Job(task, options, threads, team, observer).run();
}

}  // namespace shardgp
