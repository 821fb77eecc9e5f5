#pragma once

#include "core/json.hpp"
#include "engine/device.hpp"
#include "linalg/cores.hpp"
#include "methods/memory.hpp"
#include "model/saved_model.hpp"
#include "predict/predictor.hpp"
#include "trainers/batch_plan.hpp"
#include "trainers/trainers.hpp"

namespace shardgp {

struct MethodTraits {
  std::string name;
  bool takes_batches = false;         ///< If false, every step passes over all rows.
  bool takes_any_likelihood = false;  ///< If false, it needs Gaussian noise.
  bool has_tight_bound = false;
  bool has_predictive_objective = false;
  bool runs_on_gpu = false;
  bool has_inducing_points = true;
  bool keeps_rows = false;   ///< Whether it predicts from the training rows, which its files hold.
  Index least_batch = 1024;  ///< The default size of its first batches, with few inducing points.
  Index most_rows = OptionValue::unlimited;
  /// The advice that is given when a run does not fit into memory.
  const char* memory_remedy = "fewer inducing points or targets";
};

/// The model of `--init-from`, for one target.
struct EarlierModel {
  const FittedGp& fitted;
  /// The values of the model's parameters. Some lengthscales may have been shortened.
  Vector values;
};

/// Everything that a method needs to build the starting model of one target.
struct StartRequest {
  const StartOptions& options;
  Specification spec;
  const EarlierModel* earlier;  ///< Null without `--init-from`.
  const Matrix& given_z;        ///< From `--inducing-file`, in the data's units, or else empty.
  const Chunk& sample;          ///< Rows from all over the table, the same on every rank.
  Index table_rows;
  const Shard& shard;
  const OptimizerOptions& optimizer;
  TargetColumns columns;
  const Context& context;
  Notify notice;
  StateDict found = {};  ///< The hyperparameters that the search found, by name, if any.
};

/// The model and data of one target during training. Everything that it refers to outlives the
/// training.
struct TargetProblem {
  const ModelOptions& options;
  const Gp& gp;
  TargetColumns columns;
  const Shard& shard;
  Batches& batches;
  const Context& context;
  const Device& device;
  Notify notice;
  double log_jacobian;  ///< Adding this to an objective converts it to the data's units.
  double mean_weight;   ///< The mean of the rows' weights.
  std::shared_ptr<KeptRows> kept = {};  ///< Null unless the method keeps the rows.
  BatchPlan plan = {};

  /// Returns the usual setup of a trainer, which holds the parameter groups in `--fix` and in
  /// `also_fixed` at their starting values.
  [[nodiscard]] TrainerSetup trainer_setup(Engine& engine, Names also_fixed = {}) const;
  /// Returns the objective at `state` on all rows, in the data's units. Collective.
  [[nodiscard]] double value_on_all_rows(Engine& engine, ModelState& state) const;
};

/// Named quantities that are measured on all rows when training ends, in the data's units. They
/// always include `objective`.
using Findings = std::map<std::string, double>;

/// A trained GP, and the rows to condition it on. For a method that keeps its rows, those are the
/// old rows followed by the new ones.
struct ConditioningRequest {
  const FittedGp& fitted;
  const Shard& rows;
  TargetColumns columns;
  const Context& context;
};

struct ConditionedGp {
  FittedGp fitted;
  double log_density = 0;  ///< what the request's rows add to the objective, in the model's units
};

/// Everything that is specific to one value of `--method`. The job, the predictions, the reports
/// and the interfaces are shared by all methods. To add a method, derive from this class and list
/// the new one in catalogue.cpp.
class Method {
 public:
  explicit Method(MethodTraits own_traits) : traits(std::move(own_traits)) {}
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  // Options.

  /// Returns the options that only this method takes.
  [[nodiscard]] virtual OptionTable own_options() const { return {}; }
  virtual void read_own_options(const OptionReader& /*given*/, Design& /*design*/) const {}
  /// Adds to `given` the options that a new run inherits when `--init-from` names a model of this
  /// method.
  virtual void pass_on_options(const Design& /*earlier*/, OptionMap& /*given*/) const {}
  /// Replaces the sizes in the design that were left as `auto` with numbers.
  virtual void complete(Design& /*design*/, Index /*features*/, Index /*rows*/) const {}

  // Before training.

  /// Returns an upper bound on the number of inducing points of a run on `rows` rows. If they come
  /// from a file, which has not been read yet, it returns a lower bound instead.
  [[nodiscard]] virtual Index planned_inducing(const ModelOptions& options,
                                               const SavedModel* earlier, Index rows) const = 0;
  /// Returns the peak memory that the model needs per rank, in bytes.
  [[nodiscard]] virtual double memory(const ModelOptions& options,
                                      const ProblemSize& size) const = 0;
  /// Returns how many rows of the table `start` needs as its sample.
  [[nodiscard]] virtual Index sample_size(const ModelOptions& options,
                                          const Shard& shard) const = 0;
  /// Returns how a Gaussian likelihood treats the variance that the inducing points leave
  /// unexplained.
  [[nodiscard]] virtual Approximation approximation(const Design& design) const;
  /// Builds the starting model, which is the same on all ranks. Collective.
  [[nodiscard]] virtual FittedGp start(const StartRequest& request) const = 0;

  // Training.

  [[nodiscard]] virtual EngineRequest objective(const TargetProblem& problem) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Trainer> make_trainer(const TargetProblem& problem,
                                                              Engine& engine) const = 0;
  /// Measures the final `state` in a pass over all rows. With `may_polish`, it may first improve
  /// the state, for example by setting q to its optimum for the final θ. Collective.
  [[nodiscard]] virtual Findings measure(const TargetProblem& problem, Engine& engine,
                                         ModelState& state, bool may_polish) const = 0;

  // After training.

  [[nodiscard]] virtual std::unique_ptr<Predictor> make_predictor(FittedGp fitted,
                                                                  const Cores& cores) const = 0;
  /// Makes a predictor that leaves each training row out of its own prediction. The model must be
  /// as `leave_one_out` requires, and must outlive the result.
  [[nodiscard]] virtual std::unique_ptr<MarginalPredictor> make_leave_one_out(
      const FittedGp& fitted, const Cores& cores) const;
  /// Returns what keeps `condition` from being exact for a GP, such as "several layers", or "".
  [[nodiscard]] virtual std::string obstacle_to_conditioning(const Gp& gp) const;
  /// Adds rows to a trained GP, at its present hyperparameters. Collective.
  [[nodiscard]] virtual ConditionedGp condition(const ConditioningRequest& request) const = 0;
  /// Adds this method's own options to the JSON that `inspect --json` shows.
  virtual void describe(const Specification& /*spec*/, Json& /*json*/) const {}
  /// Returns a phrase that describes the model, such as "an exact GP on 150 rows".
  [[nodiscard]] virtual std::string title(const Design& design) const = 0;

  const MethodTraits traits;
};

/// Returns the starting values of a new model's parameters. Where the request has a found or an
/// earlier value of the same name and size, that is used.
Vector starting_values(const Gp& gp, const StartRequest& request);

}  // namespace shardgp
