#include "methods/deep.hpp"
#include "data/column_statistics.hpp"
#include "methods/choice.hpp"
#include "methods/svgp.hpp"
#include "model/hidden.hpp"
#include "predict/posterior.hpp"

namespace shardgp {
namespace {

constexpr Index most_layers = 10;
constexpr Index most_width = 100;
constexpr Index most_samples = 1000;

// Returns the fewest paths that predict some training rows as well as the most do. Collective.
Index enough_paths(const TargetProblem& problem, const ModelState& state) {
  constexpr Index tested_rows = 1000;
  constexpr double tolerance = 0.005;  // nats per row
  const Context& context = problem.context;
  const Chunk rows =
      whole_sample(problem.shard, tested_rows, {context.seed, Stream::subsample}, context.team);
  Index paths = 0;
  context.team.leader([&] {
    FittedGp fitted{{std::shared_ptr<void>(), &problem.gp}, state};  // It does not own the GP.
    const auto density_with = [&](Index count) {
      fitted.state.paths = count;
      return Posterior(fitted, Cores(context.threads))
          .predict(rows, problem.columns, false, context.threads)
          .log_density.mean();
    };
    const double wanted = density_with(most_paths) - tolerance;
    for (paths = fewest_paths; paths < most_paths && !(density_with(paths) >= wanted);) paths *= 2;
  });
  return context.team.total(paths);
}

class DeepMethod final : public SvgpMethod {
 public:
  DeepMethod()
      : SvgpMethod({.name = "deep",
                    .takes_batches = true,
                    .takes_any_likelihood = true,
                    .has_predictive_objective = true}) {}

  [[nodiscard]] OptionTable own_options() const override {
    using enum Option::Scope;
    using enum Option::Form;
    return {
        {"layers", "L", "auto", model, value, "For deep: the number of layers. With auto it is 2."},
        {"width", "W", "auto", model, value,
         "For deep: the number of latent functions in each inner layer. With auto it is the number "
         "of features, up to 30."},
        {"samples", "S", "auto", model, value,
         "For deep: Monte Carlo samples through the layers per row and step. With auto it is 2."}};
  }

  void read_own_options(const OptionReader& given, Design& design) const override {
    design.layers = given("layers").integer_or_auto(1, most_layers).value_or(0);
    design.width = given("width").integer_or_auto(1, most_width).value_or(0);
    design.samples = given("samples").integer_or_auto(1, most_samples).value_or(0);
  }

  void pass_on_options(const Design& earlier, OptionMap& given) const override {
    if (lowercase(given.try_emplace("method", traits.name).first->second) != traits.name) return;
    given.try_emplace("layers", std::to_string(earlier.layers));
    if (earlier.width > 0) given.try_emplace("width", std::to_string(earlier.width));
  }

  void complete(Design& design, Index features, Index rows) const override {
    constexpr Index widest_default = 30;
    if (design.layers == 0) design.layers = 2;
    if (design.width == 0) design.width = std::min(features, widest_default);
    if (design.samples == 0) design.samples = 2;
    // With few rows the inner layers stay uncertain, and each function needs its own covariance.
    design.shares_covariance = rows > auto_exact_rows || design.objective == "predictive";
  }

  [[nodiscard]] Findings measure(const TargetProblem& problem, Engine& engine, ModelState& state,
                                 bool may_polish) const override {
    if (state.paths > 0) state.paths = enough_paths(problem, state);
    return SvgpMethod::measure(problem, engine, state, may_polish);
  }

  void describe(const Specification& spec, Json& json) const override {
    const Design& design = spec.design;
    json.update({{"layers", design.layers}, {"width", design.width}, {"samples", design.samples}});
  }

  [[nodiscard]] std::string title(const Design& design) const override {
    return fmt::format("a deep GP with {} layers and {} inducing points per layer", design.layers,
                       design.inducing);
  }

 private:
  [[nodiscard]] Index default_inducing(const Design& design) const override {
    return design.layers > 1 ? 128 : SvgpMethod::default_inducing(design);
  }
};

}  // namespace

const Method& deep_method() {
  static const DeepMethod method;
  return method;
}

}  // namespace shardgp
