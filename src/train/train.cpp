#include "train/train.hpp"

#include <deque>

#include "data/stored_rows.hpp"
#include "methods/description.hpp"
#include "methods/device_check.hpp"
#include "train/closing_pass.hpp"
#include "train/fine_structure.hpp"
#include "train/fit_check.hpp"
#include "train/setup.hpp"

namespace shardgp {
namespace {

// The objects that one target's trainer refers to, and that must outlive it.
struct TargetParts {
  std::shared_ptr<const Gp> gp;
  TargetProblem problem;
  std::unique_ptr<Engine> engine;

  [[nodiscard]] FittedGp at(const ModelState& state) const { return {gp, state, problem.kept}; }
};

class TableTask final : public TrainingTask {
 public:
  TableTask(TrainOptions options, std::unique_ptr<Source> source,
            std::shared_ptr<const Device> device, Team& team, const Observer& observer)
      : ranking_(options.ranking),
        setup_(std::move(options), std::move(source), std::move(device), team, observer),
        observer_(observer) {}

  void adopt(const StateDict& checkpoint) override { setup_.adopt(checkpoint); }

  std::span<TrainingTarget> prepare() override {
    const SavedModel model = setup_.starting_model();
    plan_ = setup_.settle_batches(model);
    for (const GpData& own : setup_.gps()) {
      const Shard& shard = *own.shard;
      const Sampler sampler(shard.table_rows(), plan_.first, {options().seed, Stream::batches},
                            plan_.grows);
      const Index shares = &shard == setup_.data().shard.get() ? 1 : std::ssize(setup_.gps());
      batches_.try_emplace(&shard, shard, sampler, setup_.storage(shares).bytes.value_or(0),
                           step_limit().value_or(OptionValue::unlimited));
    }
    std::vector<TrainingTarget> targets;
    for (std::size_t i = 0; i < setup_.gps().size(); ++i)
      targets.push_back(make_target(i, model.gps()[i].fitted));
    targets_ = std::move(targets);
    setup_.record_choices();
    return targets_;
  }

  void conclude(const std::function<void(StepRecord)>& report) override {
    std::vector<SavedModel::Entry> entries;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const auto& [gp, problem, engine] = parts_[i];
      std::function<Metrics(const FittedGp&)> score;
      if (validates())
        score = [&](const FittedGp& fitted) {
          return setup_.validation()->score(fitted, i, ScoreSet::full, setup_.context(),
                                            setup_.device());
        };
      FinalModel last = closing_pass(gp, problem, *engine, targets_[i], score);
      if (last.entry.steps > 0) {
        const double total_weight =
            problem.mean_weight * static_cast<double>(problem.shard.table_rows());
        last.entry.findings["converged"] = targets_[i].has_converged(total_weight) ? 1 : 0;
        last.entry.findings.merge(check_fit(last.entry.fitted, problem));
        last.entry.findings.merge(check_fine_structure(last.entry.fitted, problem));
      }
      entries.push_back(std::move(last.entry));
      if (validates()) report(std::move(last.record));
    }
    concluded_ = std::move(entries);
  }

  [[nodiscard]] const OptionTable& option_table() const override { return train_options(); }
  [[nodiscard]] const OptionMap& option_values() const override { return options().given; }
  [[nodiscard]] std::optional<Index> step_limit() const override {
    return options().model.optimizer.steps;
  }
  [[nodiscard]] StateDict fingerprints() const override {
    StateDict entries = save_fields(setup_.fingerprints());
    if (has_model()) entries.nest("batches", save_fields(plan_));
    return entries;
  }
  [[nodiscard]] StateDict model(const Team::Errand& ask) const override {
    SavedModel model = current();
    if (method().traits.keeps_rows) model.training_rows = table_of(*setup_.data().shard, ask);
    return model.save();
  }
  [[nodiscard]] std::string answer(const std::string& request) const override {
    return piece_of(*setup_.data().shard, request, setup_.context().team);
  }
  [[nodiscard]] double memory_estimate() const override { return setup_.peak_memory(); }

  [[nodiscard]] Json describe() const override {
    Json json = has_model() ? shardgp::describe(current())
                            : Json{{"method", options().model.design.method},
                                   {"rows", setup_.rows() ? Json(*setup_.rows()) : Json()}};
    if (!ranking_.empty()) json["ranking"] = Json::parse(ranking_);
    return json;
  }

  [[nodiscard]] Names validation_columns() const override {
    if (!validates()) return {};
    return {is_categorical(setup_.data().selection.support) ? "accuracy" : "rmse", "nlpd"};
  }

  [[nodiscard]] bool has_model() const { return !targets_.empty(); }

  /// Gives up the data. The task cannot be used afterwards.
  TrainingData release_data() { return setup_.release_data(); }

  [[nodiscard]] SavedModel current() const {
    SavedModel model = setup_.blank_model();
    std::vector<SavedModel::Entry> gps = concluded_;
    if (method().traits.keeps_rows) model.fingerprint = setup_.fingerprints().training;
    for (std::size_t i = concluded_.size(); i < targets_.size(); ++i) {
      const Trainer& trainer = *targets_[i].trainer;
      gps.push_back({parts_[i].at(trainer.state()), {}, trainer.status().step});
    }
    model.set_gps(std::move(gps));
    return model;
  }

 private:
  [[nodiscard]] const TrainOptions& options() const { return setup_.options(); }
  [[nodiscard]] const Method& method() const { return setup_.method(); }
  [[nodiscard]] bool validates() const { return setup_.validation() != nullptr; }

  // Opens the engine of target `i`, and makes its trainer. Collective.
  TrainingTarget make_target(std::size_t i, const FittedGp& start) {
    const Target& target = start.gp->spec().target;
    const GpData& own = setup_.gps()[i];
    const double log_jacobian = own.log_jacobian(start.gp->spec());
    TargetParts& parts = parts_.emplace_back(
        TargetParts{start.gp,
                    {options().model, *start.gp, own.columns, *own.shard,
                     batches_.at(own.shard.get()), setup_.context(), setup_.device(),
                     observer_.notice, log_jacobian, own.mean_weight, start.rows, plan_},
                    nullptr});
    if (i == 0 && options().model.uses_gpu) check_training(parts.problem, start);
    parts.engine = setup_.device().open(method().objective(parts.problem), start.state);

    Validation validation{
        .score = {},
        .interval = method().traits.takes_batches && !plan_.is_quasi_newton ? 100 : 10,
        .patience = options().validation.patience};
    if (validates()) {
      validation.score = [this, i](const ModelState& state) {
        return setup_.validation()->score(parts_[i].at(state), i, ScoreSet::brief, setup_.context(),
                                          setup_.device());
      };
    }
    return {.name = target.name,
            .trainer = method().make_trainer(parts.problem, *parts.engine),
            .log_jacobian = log_jacobian,
            .validation = std::move(validation)};
  }

  std::string ranking_;  // It is kept apart, since a checkpoint replaces the options.
  TrainingSetup setup_;
  const Observer& observer_;
  BatchPlan plan_;
  std::map<const Shard*, Batches> batches_;
  std::deque<TargetParts> parts_;
  std::vector<TrainingTarget> targets_;
  std::vector<SavedModel::Entry> concluded_;
};

}  // namespace

TrainingResult train_on_table(const TrainOptions& options, Team& team, const Observer& observer,
                              std::unique_ptr<Source> source,
                              std::shared_ptr<const Device> device) {
  TableTask task(options, std::move(source), std::move(device), team, observer);
  TrainingResult result{
      run_job(task, options.job, options.resources.threads, team, observer), {}, {}};
  if (!task.has_model()) return result;
  result.model = task.current();
  if (result.model->fingerprint) result.shard = task.release_data().shard;
  return result;
}

ModelWithData train_and_keep_data(const TrainOptions& options, Team& team,
                                  const Observer& observer) {
  TableTask task(options, nullptr, nullptr, team, observer);
  if (!run_job(task, options.job, options.resources.threads, team, observer).finished)
    throw Stopped();
  return {task.current(), task.release_data()};
}

}  // namespace shardgp
