#include <algorithm>

#include "data/labels.hpp"
#include "job/memory.hpp"
#include "job/run_files.hpp"
#include "model/description.hpp"
#include "options/option_value.hpp"
#include "options/settings.hpp"
#include "train/model_memory.hpp"
#include "train/start.hpp"
#include "train/table_trainee.hpp"
#include "train/train.hpp"

namespace shardgp {
namespace {

// A checkpoint's `data/` entries.
struct Fingerprints {
  Index training = 0;
  Index validation = 0;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("fingerprint", self.training);
    field("validation_fingerprint", self.validation);
  }
};

void require_same_columns(const ColumnSelection& now, const SavedModel& earlier,
                          const char* owner) {
  Names targets;
  for (std::size_t i = 0; i < earlier.targets.size(); ++i)
    targets.push_back(earlier.spec(i).target.name);
  const auto compare = [&](const char* what, const Names& given, const Names& saved) {
    if (given == saved) return;
    fail(Fault::options, "the {} are {}, but {} has {}", what, some_of(given), owner,
         some_of(saved));
  };
  compare("targets", now.targets, targets);
  compare("features", names_of(now.inputs), names_of(earlier.inputs));
}

void announce_inputs(const ColumnSelection& selection, const Notify& notice) {
  for (const Input& input : selection.inputs) {
    if (input.is_category())
      notice(fmt::format("{} is a category, with the levels {}.", shown(input.column),
                         some_of(input.levels)));
    if (input.kind == Input::Kind::date)
      notice(fmt::format("{} holds dates, which count as days since 1970.", shown(input.column)));
  }
}

Index most_labels(const std::vector<Target>& targets) {
  Index most = 0;
  for (const Target& target : targets) most = std::max(most, std::ssize(target.labels));
  return most;
}

[[noreturn]] void refuse_other_data(const std::string& difference) {
  fail(Fault::data, "{}; to train on other data, start a new run with --init-from", difference);
}

class TableTask final : public TrainingTask {
 public:
  TableTask(OptionMap settings, std::unique_ptr<Source> source, Team& team,
            const Observer& observer)
      : settings_(std::move(settings)),
        source_(std::move(source)),
        team_(team),
        observer_(observer),
        options_(read_options(settings_)) {}

  [[nodiscard]] const TrainOptions& options() const override { return options_; }
  [[nodiscard]] Names inputs() const override { return input_files(settings_); }

  void settle(const StateDict& checkpoint) override {
    if (!checkpoint.empty()) {
      if (!checkpoint.has("settings/kernel")) {
        fail(Fault::options,
             "{} holds a run of 'series fit'; resume it with that, or choose another --out",
             options_.out);
      }
      settings_ = continue_settings(settings_, checkpoint.part("settings"));
      fingerprints_ = load_fields<Fingerprints>(checkpoint.part("data"));
      options_ = read_options(settings_);
    }
    is_resuming_ = checkpoint.has("rows");
    if (is_resuming_) {
      earlier_ = std::make_unique<SavedModel>(SavedModel::load(checkpoint));
    } else if (!options_.init_from.empty()) {
      earlier_ = std::make_unique<SavedModel>(SavedModel::load(team_.from_leader(
          [&] { return read_model(options_.init_from, observer_.warn).entries; })));
      settings_ = inherit_settings(settings_, *earlier_);
      options_ = read_options(settings_);
    }
    check_combination(options_);
    if (options_.data.paths.empty() && !source_)
      fail(Fault::options, "--data is missing; name the table to train on");
    if (!options_.validation.empty()) team_.leader([&] { File::for_reading(options_.validation); });
  }

  std::vector<Trainee*> prepare() override {
    load_data();
    const SavedModel model = is_resuming_ ? std::move(*earlier_) : start();
    earlier_.reset();
    load_validation(model);
    batches_ = std::make_unique<Batches>(*data_.shard, make_sampler(options_, model),
                                         storage(1).bytes.value_or(0),
                                         options_.steps.value_or(OptionValue::unlimited));
    room_ = std::make_unique<Classroom>(
        Classroom{options_, data_, validation_.get(), *batches_, team_, observer_.notice});
    std::vector<std::unique_ptr<TableTrainee>> trainees;
    std::vector<Trainee*> pointers;
    for (std::size_t i = 0; i < model.targets.size(); ++i) {
      trainees.push_back(std::make_unique<TableTrainee>(*room_, i, model.targets[i].fitted));
      pointers.push_back(trainees.back().get());
    }
    trainees_ = std::move(trainees);
    settings_["method"] = options_.design.method;
    settings_["target"] = join_list(data_.selection.targets);
    settings_["features"] = join_list(names_of(data_.selection.inputs));
    return pointers;
  }

  void conclude(const std::function<void(StepRecord)>& report) override {
    std::vector<SavedModel::Entry> entries;
    for (const auto& trainee : trainees_) {
      auto [entry, record] = trainee->conclude();
      entries.push_back(std::move(entry));
      if (validation_) report(std::move(record));
    }
    concluded_ = std::move(entries);
  }

  [[nodiscard]] std::string config() const override { return config_text(resolve(settings_)); }

  [[nodiscard]] StateDict save() const override {
    StateDict entries;
    entries.nest("settings", save_settings(resolve(settings_)));
    entries.nest("data", save_fields(fingerprints_));
    return entries;
  }

  [[nodiscard]] StateDict model() const override { return current().save(); }

  [[nodiscard]] Json describe() const override {
    if (has_model()) return shardgp::describe(current());
    return {{"method", options_.design.method}, {"rows", rows_ ? Json(*rows_) : Json()}};
  }

  [[nodiscard]] double memory_estimate() const override { return memory_.peak; }

  [[nodiscard]] Names validation_columns() const override {
    if (!validation_) return {};
    return {is_categorical(data_.selection.support) ? "accuracy" : "rmse", "nlpd"};
  }

  [[nodiscard]] bool has_model() const { return !trainees_.empty(); }

  [[nodiscard]] SavedModel current() const {
    SavedModel model = data_.blank_model();
    model.targets = concluded_;
    for (std::size_t i = concluded_.size(); i < trainees_.size(); ++i)
      model.targets.push_back(trainees_[i]->current());
    return model;
  }

 private:
  [[nodiscard]] Storage storage(Index parts) const {
    Path folder = options_.scratch.empty() ? options_.out : options_.scratch;
    if (folder.empty() && options_.memory) folder = std::filesystem::temp_directory_path();
    return {memory_.row_bytes ? std::optional(*memory_.row_bytes / parts) : std::nullopt, folder};
  }

  // Collective. The sizes become known in stages, and each stage may refuse the run.
  void check_memory(const ColumnSelection& selection) {
    const Index held = data_.shard && !data_.shard->is_streamed() ? size_.own_rows : 0;
    size_.ranks = team_.size();
    size_.copies_state = is_resuming_ || (team_.leads() && !options_.out.empty());
    memory_ = plan_memory(options_, memory_need(options_, selection, size_), team_,
                          held * selection.width() * Index{sizeof(double)});
  }

  SavedModel start() {
    const Matrix given_z = read_inducing_file(options_, data_, team_);
    if (given_z.rows() > 0) size_.inducing = given_z.rows();
    size_.classes = most_labels(earlier_ ? targets_of(*earlier_) : data_.targets);
    check_memory(data_.selection);
    return starting_model(options_, data_, earlier_.get(), given_z, team_, observer_.notice);
  }

  void load_data() {
    Table table = source_ ? Table(std::move(source_)) : Table(options_.data, team_);
    ColumnSelection selection = choose_columns(table, options_, observer_.notice);
    if (earlier_) {
      require_same_columns(selection, *earlier_,
                           is_resuming_ ? "the run being resumed" : "the model of --init-from");
    }
    table.count_rows(team_);
    rows_ = table.rows();
    if (is_resuming_ && table.rows() != earlier_->usage.table_rows) {
      refuse_other_data(fmt::format("{} has {} rows, but the run being resumed had {}",
                                    table.title(), table.rows(), earlier_->usage.table_rows));
    }
    observer_.notice(fmt::format("Reading {} rows of {}, to predict {} from {}.", table.rows(),
                                 table.title(), some_of(selection.targets),
                                 some_of(names_of(selection.inputs))));
    if (earlier_) {
      selection.set_inputs(earlier_->inputs);
    } else {
      find_levels(table, selection, options_.categorical, team_);
    }
    announce_inputs(selection, observer_.notice);
    settle_design(options_.design, selection.features());
    const Index most_rows = table.rows() - held_out_rows(options_, table.rows());
    options_.design.method = choose_method(options_, most_rows, earlier_.get(), observer_.notice);
    size_.own_rows = table.share(team_).count;
    size_.inducing = is_resuming_ ? earlier_->spec().design.inducing
                                  : planned_inducing(options_, earlier_.get(), most_rows);
    if (earlier_) size_.classes = most_labels(targets_of(*earlier_));
    check_memory(selection);
    data_ = load_training_data(table, selection, options_, storage(1), earlier_.get(), team_,
                               observer_.notice);
    if (data_.shard->is_streamed())
      observer_.notice("The shards exceed their share of --memory, and are streamed from disk.");
    if (is_resuming_ && data_.shard->fingerprint() != fingerprints_.training) {
      refuse_other_data(fmt::format(
          "the values in {}, or their order, differ from the data of the run being resumed",
          table.title()));
    }
    fingerprints_.training = data_.shard->fingerprint();
  }

  void load_validation(const SavedModel& model) {
    if (data_.held_out) {
      validation_ =
          std::make_unique<ValidationData>(std::move(data_.held_out), data_.selection, team_);
    } else if (!options_.validation.empty()) {
      validation_ =
          std::make_unique<ValidationData>(TableFiles{{options_.validation}, options_.data.reading},
                                           model, storage(4), team_, observer_.warn);
      size_.own_rows += validation_->own_rows();
      check_memory(data_.selection);
    }
    const Index fingerprint = validation_ ? validation_->fingerprint() : 0;
    if (is_resuming_ && fingerprint != fingerprints_.validation)
      refuse_other_data("the rows of --validation differ from those of the run being resumed");
    fingerprints_.validation = fingerprint;
  }

  OptionMap settings_;
  std::unique_ptr<Source> source_;
  Team& team_;
  const Observer& observer_;
  TrainOptions options_;
  bool is_resuming_ = false;
  Fingerprints fingerprints_;
  std::unique_ptr<SavedModel> earlier_;  // the checkpoint's, or that of --init-from
  std::optional<Index> rows_;
  RunSize size_;
  MemoryPlan memory_;
  TrainingData data_;
  std::unique_ptr<ValidationData> validation_;
  std::unique_ptr<Batches> batches_;
  std::unique_ptr<Classroom> room_;
  std::vector<std::unique_ptr<TableTrainee>> trainees_;
  std::vector<SavedModel::Entry> concluded_;
};

}  // namespace

Training train(const OptionMap& settings, Team& team, const Observer& observer,
               std::unique_ptr<Source> source) {
  TableTask task(settings, std::move(source), team, observer);
  Training training{run_job(task, team, observer), {}};
  if (task.has_model()) training.model = task.current();
  return training;
}

}  // namespace shardgp
