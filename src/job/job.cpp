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
  Job(Course& course, Team& team, const Observer& observer)
      : course_(course), team_(team), observer_(observer) {}

  Outcome run() {
    open_folder();
    try {
      prepare();
      train();
      course_.conclude([&](StepRecord record) { report(std::move(record)); });
      outcome_.finished = true;
    } catch (const Stopped&) {
      stop();
    }
    if (!trainees_.empty()) outcome_.steps = std::ranges::max(steps_of_all());
    outcome_.total_seconds += outcome_.seconds;
    outcome_.estimated_memory = course_.memory_estimate();
    outcome_.summarise(course_.describe());
    in_folder([&] {
      if (!trainees_.empty()) folder_->flush_history();
      if (!trainees_.empty() && (outcome_.finished || outcome_.steps > 0))
        folder_->write_model(course_.model(), outcome_.finished);
      folder_->write_summary(outcome_.summary);
    });
    return outcome_;
  }

 private:
  [[nodiscard]] const TrainOptions& options() const { return course_.options(); }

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
      if (options().out.empty()) return Blocks();
      folder_ = std::make_unique<RunFolder>(options(), course_.inputs(), observer_.warn);
      return folder_->checkpoint_to_resume();
    });
    if (!checkpoint_.empty()) state_ = load_fields<RunState>(checkpoint_.part("run"));
    course_.settle(checkpoint_);
    if (options().steps.value_or(state_.step) < state_.step) {
      fail(Fault::options, "--steps is {}, but the run in {} is already at step {}",
           options().steps.value_or(0), options().out, state_.step);
    }
    outcome_.ranks = team_.size();
    outcome_.threads = options().threads;
    outcome_.steps = outcome_.resumed_from_step = state_.step;
    outcome_.total_seconds = state_.seconds;
  }

  void prepare() {
    trainees_ = course_.prepare();
    for (std::size_t i = 0; state_.prepared && i < trainees_.size(); ++i)
      trainees_[i]->restore(trainees_[i]->point(), checkpoint_.part(fmt::format("state/{}", i)));
    checkpoint_ = {};
    validation_columns_ = course_.validation_columns();
    begin_folder();
    if (state_.prepared) {
      observer_.notice(fmt::format("Resuming from step {}.", state_.step));
      checkpointed_steps_ = steps_of_all();
    } else {
      write_checkpoint();
    }
  }

  void begin_folder() {
    in_folder([&] { folder_->begin(course_.config(), state_.history_bytes); });
  }

  void train() {
    team_.profile().reset();
    began_ = team_.now();
    Loop(trainees_, options(), team_,
         {[&](StepRecord record) {
            outcome_.rows_processed += record.standing.rows;
            report(std::move(record));
          },
          [&] { write_checkpoint(); }, observer_.warn})
        .run();
    stop_the_clock();
    write_checkpoint();
  }

  [[nodiscard]] double seconds() const { return began_ ? team_.now() - *began_ : outcome_.seconds; }

  void stop_the_clock() {
    if (!began_) return;
    outcome_.seconds = seconds();
    began_.reset();
    if (options().profile) outcome_.profile = ProfileReport::collect(team_);
  }

  void report(StepRecord record) {
    record.seconds = outcome_.total_seconds + seconds();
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
      Blocks blocks = course_.save();
      RunState state = state_;
      state.prepared = !trainees_.empty();
      if (state.prepared) {
        blocks.merge(course_.model());
        state.step = std::ranges::max(steps_of_all());
      }
      for (std::size_t i = 0; i < trainees_.size(); ++i)
        blocks.nest(fmt::format("state/{}", i), trainees_[i]->save());
      state.seconds += seconds();
      state.history_bytes = folder_->flush_history();
      blocks.nest("run", save_fields(state));
      folder_->write_checkpoint(blocks);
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

  Course& course_;
  Team& team_;
  const Observer& observer_;
  std::unique_ptr<RunFolder> folder_;  // on rank 0
  Blocks checkpoint_;
  RunState state_;
  Names validation_columns_;
  std::vector<Trainee*> trainees_;
  std::optional<std::vector<Index>> checkpointed_steps_;
  std::optional<double> began_;
  Outcome outcome_;
};

}  // namespace

Outcome run_job(Course& course, Team& team, const Observer& observer) {
  const blas::OneThread one_thread;
  return Job(course, team, observer).run();
}

}  // namespace shardgp
