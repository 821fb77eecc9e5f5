#include "series/fit.hpp"

#include <numeric>

#include "engine/cpu_engine.hpp"
#include "job/memory.hpp"
#include "model/saved_model.hpp"
#include "options/option_value.hpp"
#include "options/saved_options.hpp"
#include "series/chain.hpp"
#include "series/channel_statistics.hpp"
#include "series/options.hpp"
#include "trainers/trainers.hpp"

namespace shardgp::series {
namespace {

class SeriesTask final : public TrainingTask {
 public:
  SeriesTask(FitOptions options, Recording* opened, Team& team, const Observer& observer)
      : options_(std::move(options)), opened_(opened), team_(team), observer_(observer) {}

  void adopt(const StateDict& checkpoint) override {
    if (checkpoint.empty()) return;
    if (!checkpoint.has("settings/block")) {
      fail(Fault::options, "{} holds a run of train; resume it with train, or choose another --out",
           options_.job.out);
    }
    options_ =
        read_fit_options(resume_options(options_.given, checkpoint.part("settings"), fit_options(),
                                        "leave the option out, or start a new run"));
    fingerprint_ = checkpoint.get<Index>("data/fingerprint");
    if (is_series(checkpoint)) model_ = SavedSeries::load(checkpoint);
  }

  std::span<TrainingTarget> prepare() override {
    std::optional<Recording> own;
    Recording& recording =
        opened_ != nullptr ? *opened_ : own.emplace(options_.source, team_, observer_);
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

    for (const ChannelStatistics& found : surveys) add_channel(found.present);
    return targets_;
  }

  void conclude(const std::function<void(StepRecord)>& /*report*/) override {
    AllRows all(*shard_);
    SavedSeries model = current();
    for (std::size_t c = 0; c < targets_.size(); ++c) {
      ModelState state = targets_[c].trainer->state();
      const double value = engines_[c]->value_at(state, all);
      if (!std::isfinite(value)) {
        fail(Fault::data,
             "the likelihood of {} is not finite; start again with a lower --learning-rate",
             shown(targets_[c].name));
      }
      model.channels[c].objective = value + targets_[c].log_jacobian;
    }
    model_ = std::move(model);
    has_concluded_ = true;
  }

  [[nodiscard]] const OptionTable& option_table() const override { return fit_options(); }
  [[nodiscard]] const OptionMap& option_values() const override { return options_.given; }
  [[nodiscard]] std::optional<Index> step_limit() const override {
    return options_.optimizer.steps;
  }

  [[nodiscard]] StateDict fingerprints() const override {
    StateDict entries;
    entries.set("fingerprint", fingerprint_);
    return entries;
  }

  [[nodiscard]] StateDict model(const Team::Errand& /*ask*/) const override {
    return current().save();
  }

  [[nodiscard]] Json describe() const override {
    return has_model() ? series::describe(current())
                       : Json{{"method", "series"}, {"rows", nullptr}};
  }

  [[nodiscard]] double memory_estimate() const override { return memory_.peak; }

  [[nodiscard]] bool has_model() const { return !targets_.empty(); }

  [[nodiscard]] SavedSeries current() const {
    SavedSeries model = model_;
    for (std::size_t c = 0; !has_concluded_ && c < targets_.size(); ++c) {
      const Trainer& trainer = *targets_[c].trainer;
      Channel& channel = model.channels[c];
      channel = {channel.name, channel.level, trainer.state().theta, trainer.status().step, {}};
    }
    return model;
  }

 private:
  // Each pair of blocks becomes a row, which is sharded and sampled like a row of any table.
  void load_pairs(Recording& recording) {
    const OptimizerOptions& optimizer = options_.optimizer;
    const ResourceOptions& resources = options_.resources;
    const Layout& layout = model_.layout;
    const Index pairs = layout.pairs_in(recording.length());
    const Index width = layout.pair() * recording.format().channels;
    const Index own_pairs = share_of(pairs, team_.size(), team_.rank()).count;
    const double pair_bytes = sizeof(double) * static_cast<double>(width);
    const auto batch = static_cast<double>(optimizer.batch_size.value_or(pairs));
    const auto steps = static_cast<double>(optimizer.steps.value_or(OptionValue::unlimited));
    memory_ = plan_memory(resources,
                          {0,  // the model is a few vectors as long as a block
                           pair_bytes * static_cast<double>(own_pairs),
                           pair_bytes * batch * steps / team_.size(), "fewer ranks on a node"},
                          team_);
    Storage storage{memory_.row_bytes,
                    resources.scratch.empty() ? options_.job.out : resources.scratch};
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
    const Sampler sampler(pairs, optimizer.batch_size.value_or(pairs),
                          {options_.seed, Stream::batches});
    batches_ = std::make_unique<Batches>(*shard_, sampler, storage.bytes.value_or(0),
                                         optimizer.steps.value_or(OptionValue::unlimited));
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

  void add_channel(Index samples) {
    const Index c = std::ssize(targets_);
    const Channel& start = model_.channels[c];
    Engine& engine = *engines_.emplace_back(make_cpu_engine(
        make_chain(model_.layout, c, start.level, team_), {start.theta, {}, 0, {}}));
    const Names fixed = options_.noise.is_learned ? Names() : Names{"likelihood"};
    const Vector mask = SpectralMixture(model_.layout).parameters().mask(fixed);
    targets_.push_back({.name = start.name,
                        .trainer = make_minibatch_trainer({options_.optimizer, engine, *batches_,
                                                           team_, observer_.notice, mask, samples}),
                        .log_jacobian = -static_cast<double>(samples) * std::log(start.level.scale),
                        .samples_per_row = model_.layout.block});
  }

  FitOptions options_;
  Recording* opened_;
  Team& team_;
  const Observer& observer_;
  Index fingerprint_ = 0;
  MemoryPlan memory_;
  SavedSeries model_;  // the initial or resumed model, until `conclude` stores the final one
  bool has_concluded_ = false;
  std::unique_ptr<Shard> shard_;
  std::unique_ptr<Batches> batches_;
  std::vector<std::unique_ptr<Engine>> engines_;
  std::vector<TrainingTarget> targets_;
};

}  // namespace

FitResult fit(const FitOptions& options, Team& team, const Observer& observer, Recording* opened) {
  SeriesTask task(options, opened, team, observer);
  FitResult result{run_job(task, options.job, 1, team, observer), {}};
  if (task.has_model()) result.model = task.current();
  return result;
}

}  // namespace shardgp::series
