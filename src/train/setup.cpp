#include "train/setup.hpp"

#include "data/imputation.hpp"
#include "data/labels.hpp"
#include "data/omissions.hpp"
#include "data/principal_components.hpp"
#include "job/run_files.hpp"
#include "methods/catalogue.hpp"
#include "methods/choice.hpp"
#include "methods/devices.hpp"
#include "methods/neighbours.hpp"
#include "options/saved_options.hpp"
#include "train/start.hpp"
#include "train/warm_start.hpp"

namespace shardgp {
namespace {

void require_same_columns(const Table& table, const ColumnSelection& now, const SavedModel& earlier,
                          const char* owner) {
  const auto compare = [&](const char* what, const Names& given, const Names& saved) {
    const auto is_same = [&](const std::string& name, const std::string& saved_name) {
      return table.find(name, false) == table.find(saved_name, false);
    };
    if (std::ranges::equal(given, saved, is_same)) return;
    fail(Fault::options, "the {} are {}, but {} has {}", what, some_of(given), owner,
         some_of(saved));
  };
  compare("targets", now.targets, earlier.target_names());
  compare("features", names_of(now.inputs), names_of(earlier.inputs));
}

void announce_inputs(const ColumnSelection& selection, const Notify& notice) {
  for (const Input& input : selection.inputs) {
    if (input.is_category())
      notice(fmt::format("{} is a category, with the levels {}.", shown(input.column),
                         some_of(input.levels)));
    if (input.kind == Input::Kind::date)
      notice(fmt::format("{} holds dates, which count as days since 1970.", shown(input.column)));
    if (input.marks_missing && !input.is_category()) {
      notice(
          fmt::format("Missing values of {} are filled with the mean of the others, and marked by "
                      "an extra feature.",
                      shown(input.column)));
    }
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

}  // namespace

TrainingSetup::TrainingSetup(TrainOptions options, std::unique_ptr<Source> source,
                             std::shared_ptr<const Device> device, Team& team,
                             const Observer& observer)
    : options_(std::move(options)),
      source_(std::move(source)),
      device_(std::move(device)),
      team_(team),
      observer_(observer) {}

void TrainingSetup::adopt(const StateDict& checkpoint) {
  if (!checkpoint.empty()) {
    if (!checkpoint.has("settings/kernel")) {
      fail(Fault::options,
           "{} holds a run of 'series fit'; resume it with that, or choose another --out",
           options_.job.out);
    }
    options_ = read_train_options(resume_options(options_.given, checkpoint.part("settings"),
                                                 train_options(),
                                                 "leave the option out, or start a new run, with "
                                                 "--init-from to keep this one's progress"));
    fingerprints_ = load_fields<Fingerprints>(checkpoint.part("data"));
  }
  is_resuming_ = checkpoint.has("rows");
  if (checkpoint.has("data/batches/first"))
    saved_plan_ = load_fields<BatchPlan>(checkpoint.part("data/batches"));
  const std::string init_from = options_.model.start.init_from;
  if (is_resuming_) {
    earlier_ = std::make_unique<SavedModel>(load_model(checkpoint));
  } else if (!init_from.empty()) {
    earlier_ = std::make_unique<SavedModel>(load_model(
        team_.from_leader([&] { return read_model(init_from, observer_.warn).entries; })));
    auto sets_aside = std::move(options_.data.sets_aside);
    options_ = read_train_options(inherit_options(options_.given, *earlier_));
    options_.data.sets_aside = std::move(sets_aside);
  }
  check_combination(options_);
  const bool uses_gpu = options_.model.uses_gpu;
  if (uses_gpu && options_.model.optimizer.mixed_precision) {
    if (!is_resuming_)
      fail(Fault::options, "--device cuda works in float64, so it needs --precision double");
    observer_.notice("The run has --precision mixed, but goes on in float64 on a GPU.");
  }
  options_.model.optimizer.workers = {team_.total(uses_gpu ? 1 : options_.resources.threads),
                                      uses_gpu};
  if (options_.data.files.paths.empty() && !source_)
    fail(Fault::options, "--data is missing; name the table to train on");
  if (!options_.validation.file.empty())
    team_.leader([&] { File::for_reading(options_.validation.file); });
  if (!device_) device_ = open_device(uses_gpu, team_, observer_.notice);
  context_ = std::make_unique<Context>(
      Context{team_, options_.resources.threads, options_.seed, options_.resources.group_size});
}

SavedModel TrainingSetup::starting_model() {
  load_data();
  divide_into_gps();
  SavedModel model = is_resuming_ ? resumed() : start();
  earlier_.reset();
  load_validation(model);
  return model;
}

void TrainingSetup::record_choices() {
  options_.given["method"] = method().traits.name;
  // A method that chooses the kernel does so for each target, so the option stays open.
  if (!method().traits.keeps_rows) options_.given["kernel"] = options_.model.design.kernel;
  options_.given["target"] = join_list(data_.selection.targets);
  options_.given["features"] = join_list(names_of(data_.selection.inputs));
}

SavedModel TrainingSetup::blank_model() const {
  SavedModel model = data_.blank_model();
  model.basis = basis_;
  return model;
}

const Method& TrainingSetup::method() const { return find_method(options_.model.design); }

Storage TrainingSetup::storage(Index parts) const {
  const ResourceOptions& resources = options_.resources;
  Path folder = resources.scratch.empty() ? options_.job.out : resources.scratch;
  if (folder.empty() && resources.memory) folder = std::filesystem::temp_directory_path();
  return Storage{memory_.row_bytes, folder}.part(parts);
}

void TrainingSetup::load_data() {
  // The options may by now include the marks of a checkpoint, or of the model of --init-from.
  if (source_) source_->set_marks(options_.data.files.reading.missing);
  Table table = source_ ? Table(std::move(source_)) : Table(options_.data.files, team_);
  Design& design = options_.model.design;
  ColumnSelection selection = choose_columns(table, options_.data, design, observer_.notice);
  if (earlier_) {
    require_same_columns(table, selection, *earlier_,
                         is_resuming_ ? "the run being resumed" : "the model of --init-from");
  }
  table.count_rows(team_);
  announce_omissions(table, options_.data, observer_.notice, observer_.warn);
  rows_ = table.rows();
  if (is_resuming_ && table.rows() != earlier_->usage.table_rows) {
    refuse_other_data(fmt::format("{} has {} rows, but the run being resumed had {}", table.title(),
                                  table.rows(), earlier_->usage.table_rows));
  }
  observer_.notice(fmt::format("Reading {} of {}, to predict {} from {}.",
                               count_of(table.rows(), "row"), table.title(),
                               some_of(selection.targets), some_of(names_of(selection.inputs))));
  if (earlier_) {
    selection.set_inputs(earlier_->inputs);
  } else {
    find_levels(table, selection, options_.data.categorical, team_);
    if (selection.imputes) plan_imputation(table, selection, team_);
  }
  if (earlier_ && !earlier_->usage.weight_column.empty() && !selection.has_weights) {
    observer_.notice(
        fmt::format("The earlier model used the weights {}, but this run has no --weights.",
                    shown(earlier_->usage.weight_column)));
  }
  announce_inputs(selection, observer_.notice);
  complete_design(design, selection.features(), table.rows());
  if (earlier_ && earlier_->spec().design.layers > 1)
    design.shares_covariance = earlier_->spec().design.shares_covariance;
  outputs_ = plan_outputs(options_.model, selection, earlier_.get());
  size_.targets = std::ssize(selection.targets);
  if (outputs_ == Outputs::basis)
    size_.targets = options_.model.latents.value_or(std::min(size_.targets, usual_most_components));
  most_rows_ = table.rows() - held_out_rows(options_.data, table.rows());
  chooses_method_ = design.method == "auto";
  const Method& method =
      choose_method(options_.model, most_rows_, earlier_.get(), observer_.notice);
  design.method = method.traits.name;
  own_rows_ = table.share(team_).count;
  size_.rows = table.rows() / team_.size() + 1;
  size_.inducing = is_resuming_
                       ? earlier_->spec().design.inducing
                       : method.planned_inducing(options_.model, earlier_.get(), most_rows_);
  if (earlier_) size_.classes = most_labels(targets_of(*earlier_));
  check_memory(selection);
  data_ = load_training_data(table, selection, options_.data, design, storage(1), earlier_.get(),
                             *context_, observer_.notice, observer_.warn);
  if (data_.shard->is_streamed())
    observer_.notice("The shards exceed their share of --memory, and are streamed from disk.");
  if (is_resuming_ && data_.shard->fingerprint() != fingerprints_.training) {
    refuse_other_data(fmt::format(
        "the values in {}, or their order, differ from the data of the run being resumed",
        table.title()));
  }
  fingerprints_.training = data_.shard->fingerprint();
}

// Plans the memory, and refuses a run that does not fit. It is called again whenever more of the
// sizes are known. Collective.
void TrainingSetup::check_memory(const ColumnSelection& selection) {
  size_.features = selection.feature_count();
  size_.threads = context_->threads;
  size_.rows_at_a_time = device_->rows_at_a_time();
  size_.copies_state = is_resuming_ || (team_.leads() && !options_.job.out.empty());
  size_.validates = options_.validates();

  // The default batch grows to four times its first size.
  const OptimizerOptions& optimizer = options_.model.optimizer;
  const BatchPlan plan = batch_plan(batch_needs(most_rows_, size_.inducing));
  size_.is_quasi_newton = plan.is_quasi_newton;
  const Index batch = plan.grows ? 4 * plan.first : plan.first;
  const Index steps =
      method().traits.takes_batches ? optimizer.steps.value_or(OptionValue::unlimited) : 0;
  const double drawn_rows = static_cast<double>(batch) * static_cast<double>(steps) / team_.size();
  const Index row_bytes = own_rows_ * selection.width() * Index{sizeof(double)};
  const MemoryNeed need{method().memory(options_.model, size_), static_cast<double>(row_bytes),
                        sizeof(double) * static_cast<double>(selection.width() + 2) * drawn_rows,
                        method().traits.memory_remedy};
  team_.each([&] {
    device_->require_room({size_.inducing, count_latents(options_.model.design, size_.classes),
                           size_.targets, true, !optimizer.natural});
  });
  memory_ = plan_memory(options_.resources, need, team_,
                        data_.shard && !data_.shard->is_streamed() ? row_bytes : 0);
}

// Collective.
void TrainingSetup::divide_into_gps() {
  const ModelOptions& model = options_.model;
  if (outputs_ == Outputs::basis && !earlier_) {
    basis_ =
        find_basis(data_, model.latents, model.design.mean != "zero", *context_, observer_.notice);
  } else if (outputs_ == Outputs::basis) {
    basis_ = is_resuming_
                 ? earlier_->basis
                 : std::make_shared<const Basis>(measured_on(
                       data_, with_statistics_of(data_.targets, *earlier_->basis), *context_));
  }
  gps_ = basis_ ? data_for_each_score(data_, *basis_, model.design, storage(1), team_)
         : outputs_ == Outputs::mixed ? std::vector{data_for_all_targets(data_)}
                                      : data_for_each_target(data_, storage(1), team_);
  size_.targets = std::ssize(gps_);
}

// The rows come from the table, which has just been checked, rather than from the checkpoint.
SavedModel TrainingSetup::resumed() {
  SavedModel model = std::move(*earlier_);
  for (std::size_t i = 0; method().traits.keeps_rows && i < model.targets.size(); ++i) {
    FittedGp& fitted = model.targets[i].fitted;
    fitted.rows = keep_rows(fitted, *gps_[i].shard, gps_[i].columns, *context_);
  }
  return model;
}

SavedModel TrainingSetup::start() {
  const Matrix given_z = read_inducing_file(options_.model, data_, team_);
  if (given_z.rows() > 0) size_.inducing = given_z.rows();
  size_.classes = most_labels(earlier_ ? targets_of(*earlier_) : data_.targets);
  check_memory(data_.selection);
  SavedModel model = blank_model();
  model.set_gps(starting_gps(
      options_.model, data_.features, gps_, earlier_.get(), given_z, *context_, observer_.notice,
      [&](double noise_share) -> const Method& { return settle_method(noise_share); }));
  announce_latents(model, observer_.notice);
  return model;
}

// Completes the choice of `--method auto`, now that the noise is known. Collective.
const Method& TrainingSetup::settle_method(double noise_share) {
  if (!chooses_method_) return method();
  const auto [chosen, reason] =
      automatic_method(options_.model, most_rows_, earlier_.get(), noise_share);
  observer_.notice(fmt::format("The method is {}, because {}.", chosen.traits.name, reason));
  options_.model.design.method = chosen.traits.name;
  check_memory(data_.selection);
  return chosen;
}

void TrainingSetup::load_validation(const SavedModel& model) {
  if (options_.data.holdout) {
    validation_ =
        std::make_unique<ValidationData>(std::move(data_.held_out), data_.selection, team_);
  } else if (!options_.validation.file.empty()) {
    validation_ = std::make_unique<ValidationData>(TableFiles{{options_.validation.file},
                                                              options_.data.files.reading,
                                                              {},
                                                              options_.data.files.allows_unseen},
                                                   model, storage(4), team_, observer_.warn);
    own_rows_ += validation_->own_rows();
    check_memory(data_.selection);
  }
  const Index fingerprint = validation_ ? validation_->fingerprint() : 0;
  if (is_resuming_ && fingerprint != fingerprints_.validation)
    refuse_other_data("the rows of --validation differ from those of the run being resumed");
  fingerprints_.validation = fingerprint;
  if (validation_ && basis_) validation_->project(*basis_, storage(4));
  if (validation_ && !model.is_correlated() && gps_.size() > 1) validation_->require_each_target();
}

BatchNeeds TrainingSetup::batch_needs(Index rows, Index inducing) const {
  const Design& design = options_.model.design;
  const bool is_gaussian =
      Expression::parse("--likelihood", design.likelihood).name() == "gaussian";
  return {rows, inducing, method().traits.least_batch,
          is_gaussian && design.layers <= 1 && design.latents == 0 && design.objective == "elbo" &&
              method().traits.has_inducing_points};
}

BatchPlan TrainingSetup::batch_plan(const BatchNeeds& needs) const {
  if (saved_plan_) return *saved_plan_;
  if (!method().traits.takes_batches) return {needs.rows};
  return (is_resuming_ ? plan_of_format_1 : plan_batches)(options_.model.optimizer, needs);
}

// The saved options give the size that `scaled` stood for, so that the run can be repeated on any
// number of cores.
BatchPlan TrainingSetup::settle_batches(const SavedModel& model) {
  const OptimizerOptions& optimizer = options_.model.optimizer;
  const BatchNeeds needs = batch_needs(model.rows, model.spec().design.inducing);
  const BatchPlan plan = batch_plan(needs);
  const bool has_size = method().traits.takes_batches && !plan.grows;
  if (optimizer.scales_batch) {
    options_.given["batch-size"] = has_size ? std::to_string(plan.first) : "auto";
    if (has_size) {
      observer_.notice(fmt::format("Each batch has {}, to suit {}.", count_of(plan.first, "row"),
                                   optimizer.workers.text()));
    }
  } else if (!is_resuming_) {
    announce_idle_cores(plan, needs, optimizer.workers, observer_.notice);
  }
  if (plan.is_quasi_newton && !is_resuming_)
    observer_.notice(
        "Each batch has all rows, so q is kept at its optimum and L-BFGS takes the steps.");
  return plan;
}

}  // namespace shardgp
