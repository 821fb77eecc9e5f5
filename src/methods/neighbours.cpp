#include "methods/neighbours.hpp"

#include <numeric>

#include "data/column_statistics.hpp"
#include "data/stored_rows.hpp"
#include "data/target_rows.hpp"
#include "methods/catalogue.hpp"
#include "methods/neighbour_scale.hpp"
#include "methods/neighbour_tuning.hpp"
#include "objectives/vecchia.hpp"
#include "predict/neighbour_predictor.hpp"

namespace shardgp {
namespace {

constexpr Index most_neighbours = 4096;
// Validation and unfinished models use this many, since the number is only chosen at the end.
constexpr Index provisional_neighbours = 64;
constexpr Index usual_neighbour_steps = 200;

// Fewer neighbours surround a row in few dimensions. With the row itself and the residuals, either
// number fills whole SIMD vectors.
Index training_neighbours(const Design& design, Index features) {
  return design.neighbours > 0 ? design.neighbours : features <= 4 ? 22 : 30;
}
Index training_neighbours(const Specification& spec) {
  return training_neighbours(spec.design, spec.features.scale.size());
}

class NeighboursMethod final : public Method {
 public:
  NeighboursMethod()
      : Method({.name = "neighbours",
                .takes_batches = true,
                .has_inducing_points = false,
                .keeps_rows = true,
                .least_batch = 128,
                .memory_remedy = "more nodes or fewer targets"}) {}

  [[nodiscard]] OptionTable own_options() const override {
    return {{"neighbours", "K", "auto", Option::Scope::model, Option::Form::value,
             "For neighbours: how many rows each row is predicted from. With auto, training uses "
             "22 or 30, and the number for predictions is chosen by leave-one-out."}};
  }

  void read_own_options(const OptionReader& given, Design& design) const override {
    design.neighbours = read_neighbours(given("neighbours")).value_or(0);
  }

  void pass_on_options(const Design& earlier, OptionMap& given) const override {
    if (lowercase(given.try_emplace("method", traits.name).first->second) != traits.name) return;
    if (earlier.neighbours > 0) given.try_emplace("neighbours", std::to_string(earlier.neighbours));
  }

  [[nodiscard]] Index planned_inducing(const ModelOptions& /*options*/,
                                       const SavedModel* /*earlier*/,
                                       Index /*rows*/) const override {
    return 0;
  }

  // Each target has a copy of the rows, with a tree. The tuning holds the neighbours of its sample,
  // and each thread has a few matrices for a group of nearby rows.
  [[nodiscard]] double memory(const ModelOptions& options, const ProblemSize& size) const override {
    const Index neighbours = training_neighbours(options.design, size.features);
    const auto width = static_cast<double>(size.features + 4);
    const auto k = static_cast<double>(neighbours);
    const double rows = static_cast<double>(size.rows);
    const double kept = 1.1 * static_cast<double>(size.targets) * rows * width;
    const double tuning =
        std::min<double>(rows, tuning_rows(neighbours)) * std::min(k, rows) * width;
    const double largest = std::min(rows, 2 * std::max<double>(k, most_tuned_neighbours));
    return sizeof(double) * (kept + tuning + 0x1p21 + 2.0 * size.threads * largest * largest);
  }

  [[nodiscard]] Index sample_size(const ModelOptions& /*options*/,
                                  const Shard& shard) const override {
    return std::min<Index>(20'000, (Index{1} << 21) / shard.width());
  }

  [[nodiscard]] FittedGp start(const StartRequest& request) const override {
    Specification spec = request.spec;
    spec.design.inducing = 0;
    Tile sample;
    encode_tile(spec, request.columns, request.sample, 0, request.sample.count(), sample);
    FittedGp fitted{make_gp(spec, &sample), {}};
    ModelState& state = fitted.state;
    state.theta = fitted.gp->parameters().unconstrain(starting_values(*fitted.gp, request));
    request.context.team.share(elements(state.theta));
    state.jitter = request.options.jitter.value_or(0);
    state.neighbours = spec.design.neighbours > 0 ? spec.design.neighbours : provisional_neighbours;
    fitted.rows = keep_rows(fitted, request.shard, request.columns, request.context);
    if (request.options.restarts.value_or(2) > 1 &&
        (request.earlier == nullptr || request.optimizer.steps != 0))
      tune_start(fitted, request, training_neighbours(spec));
    return fitted;
  }

  [[nodiscard]] EngineRequest objective(const TargetProblem& problem) const override {
    const auto make = [&] {
      return make_vecchia(problem.gp, problem.columns, problem.context, *problem.kept,
                          training_neighbours(problem.gp.spec()));
    };
    return {"vecchia", problem.gp, problem.columns, problem.context, make};
  }

  // The start is already tuned on a sample, so the steps only have to average out its errors.
  [[nodiscard]] std::unique_ptr<Trainer> make_trainer(const TargetProblem& problem,
                                                      Engine& engine) const override {
    TrainerSetup setup = problem.trainer_setup(engine);
    setup.usual_steps = usual_neighbour_steps;
    setup.may_lower_jitter = false;
    return make_minibatch_trainer(std::move(setup));
  }

  [[nodiscard]] Findings measure(const TargetProblem& problem, Engine& /*engine*/,
                                 ModelState& state, bool may_polish) const override {
    const ModelOptions& options = problem.options;
    const bool tunes = options.start.restarts.value_or(2) > 1 &&
                       std::ranges::count(options.optimizer.fix, "kernel") == 0;
    if (may_polish && tunes && options.start.is_kernel_open) tune_range(problem, state);
    const Design& design = problem.gp.spec().design;
    const double value = vecchia_on_all_rows(problem.gp, state, problem.context, *problem.kept,
                                             training_neighbours(problem.gp.spec()));
    if (design.neighbours == 0 && std::isfinite(value))
      state.neighbours = choose_prediction_neighbours(problem, state);
    const bool has_own_noise = problem.columns.noise != TargetColumns::absent ||
                               std::ranges::count(options.optimizer.fix, "likelihood") > 0;
    if (tunes && !has_own_noise && std::isfinite(value))
      state.local_scale = choose_local_scale(problem, state);
    return {{"objective", value + problem.log_jacobian}};
  }

  [[nodiscard]] std::unique_ptr<Predictor> make_predictor(FittedGp fitted,
                                                          const Cores& /*cores*/) const override {
    return std::make_unique<NeighbourPredictor>(std::move(fitted));
  }

  [[nodiscard]] std::unique_ptr<MarginalPredictor> make_leave_one_out(
      const FittedGp& fitted, const Cores& /*cores*/) const override {
    return std::make_unique<NeighbourPredictor>(fitted, Candidates::others);
  }

  [[nodiscard]] ConditionedGp condition(const ConditioningRequest& request) const override {
    FittedGp fitted = request.fitted;
    fitted.rows = keep_rows(fitted, request.rows, request.columns, request.context);
    return {fitted, vecchia_on_all_rows(*fitted.gp, fitted.state, request.context, *fitted.rows,
                                        training_neighbours(fitted.gp->spec()))};
  }

  void describe(const Specification& spec, Json& json) const override {
    json["neighbours"] = training_neighbours(spec);
  }

  [[nodiscard]] std::string title(const Design& /*design*/) const override {
    return "a nearest-neighbour GP";
  }
};

}  // namespace

const Method& neighbours_method() {
  static const NeighboursMethod method;
  return method;
}

std::shared_ptr<KeptRows> keep_rows(const FittedGp& fitted, const Shard& shard,
                                    TargetColumns columns, const Context& context) {
  Team& team = context.team;
  const Gp& gp = *fitted.gp;
  const RowCoder coder(gp.spec(), columns, context.seed);
  const auto read = [&](RowRange part) {
    Chunk rows;
    rows.shape(shard.width(), part.count);
    std::iota(rows.number.begin(), rows.number.end(), shard.range().first + part.first);
    shard.read(rows.number[0], *rows.cells);
    return coder.encode(rows, columns);
  };
  // With this many rows of the sample for each rank, the regions are equal to within a few percent.
  const Index sample_rows = std::min<Index>(2000 * team.size(), (Index{1} << 21) / shard.width());
  const Chunk sample = whole_sample(shard, sample_rows, {context.seed, Stream::ordering, 1}, team);
  const Vector metric = neighbour_metric(gp, gp.parameters().constrain(fitted.state.theta));
  return std::make_shared<KeptRows>(KeptRows{
      coder,
      {{shard.range().count, coder.width(), read}, coder.encode(sample, columns), metric, team}});
}

void load_kept_rows(SavedModel& model, Team& team) {
  if (!find_method(model.spec().design.method).traits.keeps_rows) return;
  const std::shared_ptr<Shard> shard = shard_of(model, team);
  const Context context{team, 1, static_cast<std::uint64_t>(model.usage.seed)};
  for (std::size_t t = 0; t < model.targets.size(); ++t) {
    FittedGp& fitted = model.targets[t].fitted;
    TargetColumns columns = stored_columns(model, t);
    const Specification& spec = model.spec(t);
    const std::shared_ptr<Shard> own =
        spec.target.rows == model.rows
            ? shard
            : rows_with_value(*shard, spec.features.scale.size(), columns, {}, team);
    fitted.rows = keep_rows(fitted, *own, columns, context);
  }
}

void keep_whole_table(SavedModel& model, const Shard& shard, Team& team) {
  for (SavedModel::Entry& entry : model.targets) entry.fitted.rows = nullptr;
  model.training_rows = copy_of(shard, team);
  team.each([&] {
    Reducer alone;
    Team own(alone);
    load_kept_rows(model, own);
  });
}

Option prediction_neighbours_option() {
  return {"neighbours",
          "K",
          "auto",
          Option::Scope::launch,
          Option::Form::value,
          "For a nearest-neighbour GP: how many training rows each row is predicted from. With "
          "auto it is the number that the model holds."};
}

std::optional<Index> read_neighbours(const OptionValue& given) {
  return given.integer_or_auto(1, most_neighbours);
}

void set_prediction_neighbours(SavedModel& model, Index count) {
  const Design& design = model.spec().design;
  if (const Method& method = find_method(design.method); !method.traits.keeps_rows) {
    fail(Fault::options,
         "--neighbours needs a model from --method neighbours, and this one is {}; leave it out",
         method.title(design));
  }
  for (SavedModel::Entry& entry : model.targets) entry.fitted.state.neighbours = count;
}

}  // namespace shardgp
