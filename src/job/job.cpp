#include "job/job.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "job/loop.hpp"
#include "job/run_folder.hpp"
#include "linalg/blas_threads.hpp"

namespace shardgp {
namespace {

// A checkpoint's `run/` entries.
struct RunState {
  Index step = 0;
  double seconds = 0;
  Index history_bytes = 0;
  bool prepared = false;  // a job that was stopped while loading saves its settings and no model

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
  Job(TrainingTask& task, Team& team, const Observer& observer)
      : task_(task), team_(team), observer_(observer) {}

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
    if (!trainees_.empty()) result_.steps = std::ranges::max(steps_of_all());
    result_.total_seconds += result_.seconds;
    result_.estimated_memory = task_.memory_estimate();
    result_.summarise(task_.describe());
    in_folder([&] {
      if (!trainees_.empty()) folder_->flush_history();
      if (!trainees_.empty() && (result_.finished || result_.steps > 0))
        folder_->write_model(task_.model(), result_.finished);
      folder_->write_summary(result_.summary);
    });
    return result_;
  }

 private:
  [[nodiscard]] const TrainOptions& options() const { return task_.options(); }

  void in_folder(const std::function<void()>& action) {
    if (!options().out.empty()) team_.leader(action);
  }

  void open_folder() {
    if (options().resume && options().overwrite)
      fail(Fault::options, "give --resume or --overwrite, not both");
    if (options().resume && options().out.empty())
      fail(Fault::options, "--resume needs --out, the folder of the run");
    if (options().max_seconds) team_.stop_after(options().max_seconds.value_or(0));
    checkpoint_ = team_.from_leader([&] {
      if (options().out.empty()) return StateDict();
      folder_ = std::make_unique<RunFolder>(options(), task_.inputs(), observer_.warn);
      return folder_->checkpoint_to_resume();
    });
    if (!checkpoint_.empty()) state_ = load_fields<RunState>(checkpoint_.part("run"));
    task_.settle(checkpoint_);
    if (options().steps.value_or(state_.step) < state_.step) {
      fail(Fault::options, "--steps is {}, but the run in {} is already at step {}",
           options().steps.value_or(0), options().out, state_.step);
    }
    result_.ranks = team_.size();
    result_.threads = options().threads;
    result_.steps = result_.resumed_from_step = state_.step;
    result_.total_seconds = state_.seconds;
  }

  void prepare() {
    trainees_ = task_.prepare();
    for (std::size_t i = 0; state_.prepared && i < trainees_.size(); ++i)
      trainees_[i]->restore(trainees_[i]->point(), checkpoint_.part(fmt::format("state/{}", i)));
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
    in_folder([&] { folder_->begin(task_.config(), state_.history_bytes); });
  }

  void train() {
    team_.profile().reset();
    began_ = team_.now();
    Loop(trainees_, options(), team_,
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
    if (options().profile) result_.profile = ProfileReport::collect(team_);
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
    for (const Trainee* trainee : trainees_) steps.push_back(trainee->steps_done());
    return steps;
  }

  void write_checkpoint() {
    if (checkpointed_steps_ == steps_of_all()) return;
    const Profile::Scope scope(team_.profile(), Phase::checkpoint);
    in_folder([&] {
      StateDict entries = task_.save();
      RunState state = state_;
      state.prepared = !trainees_.empty();
      if (state.prepared) {
        entries.merge(task_.model());
        state.step = std::ranges::max(steps_of_all());
      }
      for (std::size_t i = 0; i < trainees_.size(); ++i)
        entries.nest(fmt::format("state/{}", i), trainees_[i]->save());
      state.seconds += seconds();
      state.history_bytes = folder_->flush_history();
      entries.nest("run", save_fields(state));
      folder_->write_checkpoint(entries);
    });
    checkpointed_steps_ = steps_of_all();
  }

  // The checkpoint comes first, since the launcher may allow only a second.
  void stop() {
    if (trainees_.empty() && state_.prepared) return;  // the one in the folder still holds
    if (trainees_.empty()) begin_folder();
    write_checkpoint();
    stop_the_clock();
  }

  TrainingTask& task_;
  Team& team_;
  const Observer& observer_;
  std::unique_ptr<RunFolder> folder_;  // on rank 0
  StateDict checkpoint_;
  RunState state_;
  Names validation_columns_;
  std::vector<Trainee*> trainees_;
  std::optional<std::vector<Index>> checkpointed_steps_;
  std::optional<double> began_;
  JobResult result_;
};

}  // namespace

JobResult run_job(TrainingTask& task, Team& team, const Observer& observer) {
  const blas::OneThread one_thread;
  return Job(task, team, observer).run();
}

}  // namespace shardgp
