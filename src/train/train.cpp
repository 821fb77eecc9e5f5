#include "train/train.hpp"

#include <algorithm>

#include "linalg/blas.hpp"
#include "train/loop.hpp"
#include "train/option_value.hpp"
#include "train/run_folder.hpp"
#include "train/settings.hpp"
#include "train/start.hpp"

namespace shardgp {
namespace {

// A checkpoint's `run/` entries.
struct RunState {
  Index step = 0;
  double seconds = 0;
  Index history_bytes = 0;
  Index fingerprint = 0;
  Index validation_fingerprint = 0;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("step", self.step);
    field("seconds", self.seconds);
    field("history_bytes", self.history_bytes);
    field("fingerprint", self.fingerprint);
    field("validation_fingerprint", self.validation_fingerprint);
  }
};

Sampler make_sampler(const TrainOptions& options, const SavedModel& model) {
  const Design& design = model.spec().design;
  const Index batch = options.batch_size.value_or(std::max<Index>(1024, 4 * design.inducing));
  return {model.rows,
          design.method == "svgp" ? batch : model.rows,
          {options.seed, Stream::batches},
          !options.batch_size};
}

void require_same_columns(const Selection& now, const SavedModel& earlier, const char* owner) {
  Names targets;
  for (std::size_t i = 0; i < earlier.targets.size(); ++i)
    targets.push_back(earlier.spec(i).target.name);
  const auto compare = [&](const char* what, const Names& given, const Names& saved) {
    if (given == saved) return;
    fail(Fault::options, "the {} are {}, but {} has {}", what, some_of(given), owner,
         some_of(saved));
  };
  compare("targets", now.targets, targets);
  compare("features", now.features, earlier.spec().features.names);
}

class Job {
 public:
  Job(Settings settings, Team& team, const Observer& observer)
      : settings_(std::move(settings)), team_(team), observer_(observer) {}

  Outcome run() {
    open_folder();
    try {
      load_data();
      prepare();
      train();
      conclude();
    } catch (const Stopped&) {
      stop();
    }
    team_.leader([&] {
      if (outcome_.model && (outcome_.finished || outcome_.steps > 0))
        folder_->write_model(*outcome_.model);
      folder_->write_summary(outcome_.summary());
    });
    return std::move(outcome_);
  }

 private:
  // Settles the options, from the user's, a checkpoint's and those of --init-from.
  void open_folder() {
    options_ = read_options(settings_);
    if (options_.out.empty()) fail(Fault::options, "--out is missing; name a folder for the run");
    if (options_.resume && options_.overwrite)
      fail(Fault::options, "give --resume or --overwrite, not both");
    if (options_.max_seconds) team_.stop_after(*options_.max_seconds);
    checkpoint_ = team_.from_leader([&] {
      folder_ = std::make_unique<RunFolder>(options_, observer_.warn);
      return folder_->checkpoint_to_resume();
    });
    if (!checkpoint_.empty()) {
      settings_ = continue_settings(settings_, checkpoint_.part("settings"));
      state_ = load_fields<RunState>(checkpoint_.part("run"));
      options_ = read_options(settings_);
    }
    if (is_resuming()) {
      earlier_ = std::make_unique<SavedModel>(SavedModel::load(checkpoint_));
    } else if (!options_.init_from.empty()) {
      earlier_ = std::make_unique<SavedModel>(SavedModel::load(team_.from_leader(
          [&] { return read_model(options_.init_from, observer_.warn).blocks; })));
      settings_ = inherit_settings(settings_, *earlier_);
      options_ = read_options(settings_);
    }
    check_combination(options_);
    if (options_.steps.value_or(state_.step) < state_.step) {
      fail(Fault::options, "--steps is {}, but the run in {} is already at step {}",
           options_.steps.value_or(0), options_.out, state_.step);
    }
    if (!options_.validation.empty()) team_.leader([&] { File::for_reading(options_.validation); });
    outcome_.method = options_.design.method;
    outcome_.ranks = team_.size();
    outcome_.threads = options_.threads;
    outcome_.steps = outcome_.resumed_from_step = state_.step;
    outcome_.total_seconds = state_.seconds;
  }

  // A job that was stopped while loading leaves a checkpoint with its settings and no model.
  [[nodiscard]] bool is_resuming() const { return checkpoint_.has("rows"); }

  [[nodiscard]] Storage storage(Index parts) const {
    return {options_.memory ? std::optional(*options_.memory / parts) : std::nullopt,
            options_.scratch.empty() ? options_.out : options_.scratch};
  }

  void load_data() {
    Table table(options_.data, team_);
    Selection selection = choose_columns(table, options_, observer_.notice);
    if (earlier_) {
      require_same_columns(selection, *earlier_,
                           is_resuming() ? "the run being resumed" : "the model of --init-from");
    }
    check_design(options_.design, selection.features);
    table.count_rows(team_);
    outcome_.rows = table.rows();
    if (is_resuming() && table.rows() != earlier_->rows) {
      refuse_other_data(fmt::format("{} has {} rows, but the run being resumed had {}",
                                    table.title(), table.rows(), earlier_->rows));
    }
    observer_.notice(fmt::format("Reading {} rows of {}, to predict {} from {}.", table.rows(),
                                 table.title(), some_of(selection.targets),
                                 some_of(selection.features)));
    outcome_.method = options_.design.method =
        choose_method(options_, table.rows(), observer_.notice);

    data_ = load_training_data(table, std::move(selection), options_, storage(2), earlier_.get(),
                               team_, observer_.notice);
    if (data_.shard->is_streamed())
      observer_.notice("The shards exceed half of --memory, and are streamed from disk.");
    if (is_resuming() && data_.shard->fingerprint() != state_.fingerprint) {
      refuse_other_data(fmt::format(
          "the values in {}, or their order, differ from the data of the run being resumed",
          table.title()));
    }
    state_.fingerprint = data_.shard->fingerprint();
  }

  [[noreturn]] static void refuse_other_data(const std::string& difference) {
    fail(Fault::data, "{}; to train on other data, start a new run with --init-from", difference);
  }

  void prepare() {
    SavedModel model =
        is_resuming() ? std::move(*earlier_)
                      : starting_model(options_, data_, earlier_.get(), team_, observer_.notice);
    if (!options_.validation.empty()) {
      validation_ = std::make_unique<ValidationData>(options_.validation, model, storage(8), team_);
      validation_columns_ = {model.spec().target.labels.empty() ? "rmse" : "accuracy", "nlpd"};
    }
    const Index fingerprint = validation_ ? validation_->fingerprint() : 0;
    if (is_resuming() && fingerprint != state_.validation_fingerprint) {
      refuse_other_data("the rows of --validation differ from those of the run being resumed");
    }
    state_.validation_fingerprint = fingerprint;

    batches_ = std::make_unique<Batches>(*data_.shard, make_sampler(options_, model),
                                         storage(2).bytes.value_or(0),
                                         options_.steps.value_or(OptionValue::unlimited));
    room_ = std::make_unique<Classroom>(
        Classroom{options_, data_, validation_.get(), *batches_, team_, observer_.notice});
    std::vector<std::unique_ptr<Trainee>> trainees;
    for (std::size_t i = 0; i < model.targets.size(); ++i) {
      const Fitted& start = model.targets[i].fitted;
      trainees.push_back(std::make_unique<Trainee>(*room_, i, start));
      if (is_resuming())
        trainees[i]->restore(start.point, checkpoint_.part(fmt::format("state/{}", i)));
    }
    trainees_ = std::move(trainees);

    settings_["method"] = options_.design.method;
    settings_["target"] = join_list(data_.selection.targets);
    settings_["features"] = join_list(data_.selection.features);
    begin_folder();
    if (is_resuming()) {
      observer_.notice(fmt::format("Resuming from step {}.", state_.step));
      checkpointed_steps_ = steps_of_all();
    } else {
      write_checkpoint();
    }
    checkpoint_ = {};
    earlier_.reset();
  }

  void begin_folder() {
    settings_ = resolve(settings_);
    team_.leader([&] { folder_->begin(config_text(settings_), state_.history_bytes); });
  }

  void train() {
    team_.profile().reset();
    began_ = team_.now();
    Loop(trainees_, options_, team_,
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
    if (options_.profile) outcome_.profile = ProfileReport::collect(team_);
  }

  void report(StepRecord record) {
    record.seconds = outcome_.total_seconds + seconds();
    if (team_.leads()) {
      folder_->add_to_history(record, validation_columns_);
      if (folder_->history_failed()) team_.ask_for_checkpoint();
    }
    observer_.progress(record);
  }

  [[nodiscard]] SavedModel current_model() const {
    SavedModel model{{}, data_.columns, data_.rows()};
    for (const auto& trainee : trainees_) model.targets.push_back(trainee->current());
    return model;
  }

  [[nodiscard]] std::vector<Index> steps_of_all() const {
    std::vector<Index> steps;
    for (const auto& trainee : trainees_) steps.push_back(trainee->steps_done());
    return steps;
  }

  void write_checkpoint() {
    if (checkpointed_steps_ == steps_of_all()) return;
    const Profile::Scope scope(team_.profile(), Phase::checkpoint);
    team_.leader([&] {
      Blocks blocks;
      RunState state = state_;
      if (!trainees_.empty()) {
        const SavedModel model = current_model();
        blocks = model.save();
        state.step = std::ranges::max(model.targets, {}, &SavedModel::Entry::steps).steps;
      }
      for (std::size_t i = 0; i < trainees_.size(); ++i)
        blocks.nest(fmt::format("state/{}", i), trainees_[i]->save());
      state.seconds += seconds();
      state.history_bytes = folder_->flush_history();
      blocks.nest("run", save_fields(state));
      blocks.nest("settings", save_settings(settings_));
      folder_->write_checkpoint(blocks);
    });
    checkpointed_steps_ = steps_of_all();
  }

  void conclude() {
    SavedModel model{{}, data_.columns, data_.rows()};
    for (const auto& trainee : trainees_) {
      auto [entry, record] = trainee->conclude();
      model.targets.push_back(std::move(entry));
      if (validation_) report(std::move(record));
    }
    team_.leader([&] { folder_->flush_history(); });
    set_outcome(std::move(model));
    outcome_.finished = true;
  }

  // The checkpoint comes first, since the launcher may allow only a second.
  void stop() {
    if (trainees_.empty() && is_resuming()) return;  // the one in the folder still holds
    if (trainees_.empty()) begin_folder();
    write_checkpoint();
    stop_the_clock();
    if (!trainees_.empty()) set_outcome(current_model());
  }

  void set_outcome(SavedModel model) {
    outcome_.steps = std::ranges::max(model.targets, {}, &SavedModel::Entry::steps).steps;
    outcome_.total_seconds += outcome_.seconds;
    outcome_.model = std::move(model);
  }

  Settings settings_;
  Team& team_;
  const Observer& observer_;
  TrainOptions options_;
  std::unique_ptr<RunFolder> folder_;  // on rank 0
  Blocks checkpoint_;
  RunState state_;
  std::unique_ptr<SavedModel> earlier_;  // the checkpoint's, or that of --init-from
  TrainingData data_;
  std::unique_ptr<ValidationData> validation_;
  Names validation_columns_;
  std::unique_ptr<Batches> batches_;
  std::unique_ptr<Classroom> room_;
  std::vector<std::unique_ptr<Trainee>> trainees_;
  std::optional<std::vector<Index>> checkpointed_steps_;
  std::optional<double> began_;
  Outcome outcome_;
};

}  // namespace

Outcome train(const Settings& settings, Team& team, const Observer& observer) {
  blas::use_one_thread();
  return Job(settings, team, observer).run();
}

}  // namespace shardgp
