#include "series/fit.hpp"

#include <numeric>

#include "job/memory.hpp"
#include "model/description.hpp"
#include "options/option_value.hpp"
#include "options/settings.hpp"
#include "series/chain.hpp"
#include "series/channel_statistics.hpp"
#include "series/options.hpp"
#include "trainers/learner.hpp"

namespace shardgp::series {
namespace {

// One channel's model in training.
class ChannelTrainee final : public Trainee {
 public:
  // `lesson` refers to `objective`.
  ChannelTrainee(const Channel& start, Index block, Index samples,
                 std::unique_ptr<Objective> objective, Lesson lesson)
      : channel_(start),
        block_(block),
        to_data_units_(-static_cast<double>(samples) * std::log(start.level.scale)),
        objective_(std::move(objective)),
        learner_(make_minibatch_learner(std::move(lesson), {start.theta, {}, 0, {}})) {}

  StepRecord advance() override {
    learner_->advance();
    StepStatus status = learner_->status();
    status.rows *= block_;
    return {channel_.name, status, status.value + to_data_units_, {}};
  }
  [[nodiscard]] Index steps_done() const override { return learner_->status().step; }
  [[nodiscard]] bool finished() const override { return learner_->status().finished; }
  [[nodiscard]] const ModelState& point() const override { return learner_->point(); }

  [[nodiscard]] StateDict save() const override { return learner_->save(); }
  void restore(ModelState point, const StateDict& state) override {
    learner_->restore(std::move(point), state);
  }

  [[nodiscard]] Channel current() const {
    return {channel_.name, channel_.level, point().theta, steps_done(), {}};
  }

  // Collective.
  Channel conclude(Rows& all) {
    ModelState last = point();
    ObjectiveValue found;
    objective_->evaluate(last, all, {}, found);
    if (!std::isfinite(found.value)) {
      fail(Fault::data,
           "the likelihood of {} is not finite; start again with a lower --learning-rate",
           shown(channel_.name));
    }
    Channel channel = current();
    channel.objective = found.value + to_data_units_;
    return channel;
  }

 private:
  Channel channel_;
  Index block_;
  double to_data_units_;  // the log Jacobian of the scaling
  std::unique_ptr<Objective> objective_;
  std::unique_ptr<Learner> learner_;
};

class SeriesTask final : public TrainingTask {
 public:
  SeriesTask(OptionMap settings, Recording* opened, Team& team, const Observer& observer)
      : settings_(std::move(settings)),
        opened_(opened),
        team_(team),
        observer_(observer),
        options_(read_fit_options(settings_)) {}

  [[nodiscard]] const TrainOptions& options() const override { return options_.run; }
  [[nodiscard]] Names inputs() const override { return input_files(settings_, fit_options()); }

  void settle(const StateDict& checkpoint) override {
    if (checkpoint.empty()) return;
    if (!checkpoint.has("settings/block")) {
      fail(Fault::options, "{} holds a run of train; resume it with train, or choose another --out",
           options_.run.out);
    }
    settings_ = continue_settings(settings_, checkpoint.part("settings"), fit_options());
    options_ = read_fit_options(settings_);
    fingerprint_ = checkpoint.get<Index>("data/fingerprint");
    if (is_series(checkpoint)) model_ = SavedSeries::load(checkpoint);
  }

  std::vector<Trainee*> prepare() override {
    std::optional<Recording> own;
    Recording& recording =
        opened_ != nullptr ? *opened_ : own.emplace(options_.origin, team_, observer_.warn);
    const bool is_resuming = !model_.channels.empty();
    if (!is_resuming) model_.layout = options_.layout(recording.format().rate);
    observer_.notice(fmt::format("Reading {} samples of {} from {}.", recording.length(),
                                 some_of(recording.channels()), recording.title()));
    const std::vector<ChannelStatistics> surveys = survey(recording, model_.layout, team_);
    load_pairs(recording);
    if (is_resuming && shard_->fingerprint() != fingerprint_) {
      fail(Fault::data,
           "the samples of {}, or its gaps, differ from those of the run being resumed; start a "
           "new run",
           recording.title());
    }
    fingerprint_ = shard_->fingerprint();
    if (!is_resuming) start_model(recording, surveys);

    std::vector<Trainee*> pointers;
    for (const ChannelStatistics& found : surveys) pointers.push_back(&add_trainee(found.present));
    return pointers;
  }

  void conclude(const std::function<void(StepRecord)>& /*report*/) override {
    AllRows all(*shard_);
    std::vector<Channel> channels;
    for (const auto& trainee : trainees_) channels.push_back(trainee->conclude(all));
    model_.channels = std::move(channels);
    trainees_concluded_ = true;
  }

  [[nodiscard]] std::string config() const override {
    return config_text(resolve(settings_, fit_options()), fit_options());
  }

  [[nodiscard]] StateDict save() const override {
    StateDict entries;
    entries.nest("settings", save_settings(resolve(settings_, fit_options()), fit_options()));
    entries.set("data/fingerprint", fingerprint_);
    return entries;
  }

  [[nodiscard]] StateDict model() const override { return current().save(); }

  [[nodiscard]] Json describe() const override {
    return has_model() ? series::describe(current())
                       : Json{{"method", "series"}, {"rows", nullptr}};
  }

  [[nodiscard]] double memory_estimate() const override { return memory_.peak; }

  [[nodiscard]] bool has_model() const { return !trainees_.empty(); }

  [[nodiscard]] SavedSeries current() const {
    SavedSeries model = model_;
    for (std::size_t c = 0; !trainees_concluded_ && c < trainees_.size(); ++c)
      model.channels[c] = trainees_[c]->current();
    return model;
  }

 private:
  // Each pair of blocks becomes a row, which is sharded and drawn like that of any table.
  void load_pairs(Recording& recording) {
    const TrainOptions& run = options_.run;
    const Layout& layout = model_.layout;
    const Index pairs = layout.pairs_in(recording.length());
    const Index width = layout.pair() * recording.format().channels;
    const Index own_pairs = share_of(pairs, team_.size(), team_.rank()).count;
    const double pair_bytes = sizeof(double) * static_cast<double>(width);
    const auto batch = static_cast<double>(run.batch_size.value_or(pairs));
    const auto steps = static_cast<double>(run.steps.value_or(OptionValue::unlimited));
    memory_ = plan_memory(run,
                          {0,  // the model is a few vectors as long as a block
                           pair_bytes * static_cast<double>(own_pairs),
                           pair_bytes * batch * steps / team_.size(), "fewer ranks on a node"},
                          team_);
    Storage storage{memory_.row_bytes, run.scratch.empty() ? run.out : run.scratch};
    if (storage.folder.empty())
      team_.each([&] { storage.folder = std::filesystem::temp_directory_path(); });
    shard_ = std::make_unique<Shard>(width, own_pairs, storage, team_);
    share_out(pairs, rows_per_chunk(width), team_, [&](RowRange part) {
      const Matrix samples =
          recording.read({part.first * layout.block, (part.count + 1) * layout.block});
      Matrix rows(width, part.count);
      for (Index k = 0; k < part.count; ++k)
        rows.col(k) = samples.middleRows(k * layout.block, layout.pair()).reshaped();
      shard_->add(rows);
    });
    shard_->seal(team_);
    const Sampler sampler(pairs, run.batch_size.value_or(pairs), {run.seed, Stream::batches});
    batches_ = std::make_unique<Batches>(*shard_, sampler, storage.bytes.value_or(0),
                                         run.steps.value_or(OptionValue::unlimited));
  }

  void start_model(const Recording& recording, const std::vector<ChannelStatistics>& surveys) {
    model_.rate = recording.format().rate;
    model_.depth = recording.format().depth;
    model_.samples = recording.length();
    const SpectralMixture mixture(model_.layout);
    for (const ChannelStatistics& found : surveys) {
      const std::string& name = recording.channels()[model_.channels.size()];
      if (found.is_constant)
        observer_.warn(
            fmt::format("{} of {} is silent, or constant", shown(name), recording.title()));
      const auto given = options_.noise.deviation;
      const double noise = given ? std::pow(*given / found.level.scale, 2) : found.noise_floor;
      model_.channels.push_back({name, found.level, mixture.start(found.power, noise), 0, {}});
    }
  }

  Trainee& add_trainee(Index samples) {
    const Index c = std::ssize(trainees_);
    const Channel& start = model_.channels[c];
    auto objective = make_chain(model_.layout, c, start.level, team_);
    const Names fixed = options_.noise.is_learned ? Names() : Names{"likelihood"};
    Lesson lesson{
        options_.run, *objective,       *batches_,
        team_,        observer_.notice, SpectralMixture(model_.layout).parameters().mask(fixed),
        {},           samples,          {}};
    return *trainees_.emplace_back(std::make_unique<ChannelTrainee>(
        start, model_.layout.block, samples, std::move(objective), std::move(lesson)));
  }

  OptionMap settings_;
  Recording* opened_;
  Team& team_;
  const Observer& observer_;
  FitOptions options_;
  Index fingerprint_ = 0;
  MemoryPlan memory_;
  SavedSeries model_;  // the start or the checkpoint's, and in the end the final one
  bool trainees_concluded_ = false;
  std::unique_ptr<Shard> shard_;
  std::unique_ptr<Batches> batches_;
  std::vector<std::unique_ptr<ChannelTrainee>> trainees_;
};

}  // namespace

Fit fit(const OptionMap& settings, Team& team, const Observer& observer, Recording* opened) {
  SeriesTask task(settings, opened, team, observer);
  Fit result{run_job(task, team, observer), {}};
  if (task.has_model()) result.model = task.current();
  return result;
}

}  // namespace shardgp::series
