#pragma once

#include "core/json.hpp"
#include "engine/device.hpp"
#include "methods/memory.hpp"
#include "model/saved_model.hpp"
#include "predict/predictor.hpp"
#include "trainers/trainers.hpp"

namespace shardgp {

struct MethodTraits {
  std::string name;
  bool takes_batches = false;         ///< If false, every step passes over all rows.
  bool takes_any_likelihood = false;  ///< If false, it needs Gaussian noise.
  bool has_tight_bound = false;
  bool has_inducing_points = true;
  Index most_rows = OptionValue::unlimited;
  const char* memory_remedy =
      "fewer inducing points or targets";  ///< The advice when a run does not fit.
};

/// The model of `--init-from`, for one target.
struct EarlierModel {
  const FittedGp& fitted;
  Vector values;  ///< Of its parameters. Some lengthscales may have been shortened.
};

/// What a method builds one target's starting model from.
struct StartRequest {
  const StartOptions& options;
  Specification spec;
  const EarlierModel* earlier;  ///< Null without `--init-from`.
  const Matrix& given_z;        ///< From `--inducing-file`, in the model's units, or else empty.
  const Chunk& sample;          ///< Rows from all over the table, the same on every rank.
  Index table_rows;
  TargetColumns columns;
  const Context& context;
  Notify notice;
};

/// One target's model and data, as a method trains it. All that it refers to outlives the training.
struct TargetProblem {
  const ModelOptions& options;
  const Gp& gp;
  TargetColumns columns;
  const Shard& shard;
  Batches& batches;
  const Context& context;
  const Device& device;
  Notify notice;
  double log_jacobian;  ///< Added to an objective, it gives the data's units.

  /// The usual setup of a trainer, in which the groups in `--fix` and in `also_fixed` do not move.
  [[nodiscard]] TrainerSetup trainer_setup(Engine& engine, Names also_fixed = {}) const;
  /// The objective at `state` on all rows, in the data's units. Collective.
  [[nodiscard]] double value_on_all_rows(Engine& engine, ModelState& state) const;
};

/// What is measured on all rows when training ends, in the data's units. It always has `objective`.
using Findings = std::map<std::string, double>;

/// Everything that is particular to one value of `--method`. The job, the predictions, the reports
/// and the interfaces are shared. A new method derives from this, and adds a line to catalogue.cpp.
class Method {
 public:
  explicit Method(MethodTraits own_traits) : traits(std::move(own_traits)) {}
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  // Options.

  /// The options that no other method takes.
  [[nodiscard]] virtual OptionTable own_options() const { return {}; }
  virtual void read_own_options(const OptionReader& /*given*/, Design& /*design*/) const {}
  /// Adds the options that a run takes over from a model of this method in `--init-from`.
  virtual void pass_on_options(const Design& /*earlier*/, OptionMap& /*given*/) const {}
  /// Replaces its automatic sizes with numbers.
  virtual void complete(Design& /*design*/, Index /*features*/) const {}

  // Before training.

  /// The most inducing points that a run on `rows` rows will have. For a file of inducing points
  /// that has not been read yet, it is the least.
  [[nodiscard]] virtual Index planned_inducing(const ModelOptions& options,
                                               const SavedModel* earlier, Index rows) const = 0;
  /// One rank's peak memory for the model, in bytes.
  [[nodiscard]] virtual double memory(const ModelOptions& options,
                                      const ProblemSize& size) const = 0;
  /// How many of a shard's rows `start` needs as its sample.
  [[nodiscard]] virtual Index sample_size(const ModelOptions& options,
                                          const Shard& shard) const = 0;
  /// What a Gaussian likelihood does with the variance that the inducing points leave unexplained.
  [[nodiscard]] virtual Approximation approximation(const Design& design) const;
  /// Collective. All ranks get the same model.
  [[nodiscard]] virtual FittedGp start(const StartRequest& request) const = 0;

  // Training.

  [[nodiscard]] virtual EngineRequest objective(const TargetProblem& problem) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Trainer> make_trainer(const TargetProblem& problem,
                                                              Engine& engine) const = 0;
  /// Passes over all rows with the final `state`. With `may_polish`, it may also move q to its
  /// optimum. Collective.
  [[nodiscard]] virtual Findings measure(const TargetProblem& problem, Engine& engine,
                                         ModelState& state, bool may_polish) const = 0;

  // After training.

  [[nodiscard]] virtual std::unique_ptr<Predictor> make_predictor(FittedGp fitted) const = 0;
  /// Adds its own options to what `inspect --json` shows.
  virtual void describe(const Design& /*design*/, Json& /*json*/) const {}
  /// Names the model for a reader, such as "an exact GP on 150 rows".
  [[nodiscard]] virtual std::string title(const Design& design) const = 0;

  const MethodTraits traits;
};

/// A new model's starting values. Those that the earlier model has under the same name are taken
/// from it.
Vector starting_values(const Gp& gp, const EarlierModel* earlier);

}  // namespace shardgp
