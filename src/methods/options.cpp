#include "methods/options.hpp"
#include "kernels/catalogue.hpp"
#include "methods/candidates.hpp"
#include "methods/catalogue.hpp"
#include "methods/devices.hpp"

namespace shardgp {
namespace {

constexpr Index most_restarts = 1000;
constexpr Index most_latents = 256;

Names method_choices() {
  Names names = method_names();
  names.insert(names.begin() + 1, best_method);
  return names;
}

void check_predictive(const ModelOptions& options, const MethodTraits* chosen,
                      const std::string& likelihood) {
  if (options.design.objective != "predictive") return;
  if (chosen != nullptr && !chosen->has_predictive_objective)
    fail(Fault::options, "--objective predictive does not apply to {}; use it with svgp or deep",
         chosen->name);
  if (likelihood != "gaussian")
    fail(Fault::options, "--objective predictive needs Gaussian noise, and the likelihood is {}",
         likelihood);
  if (options.design.bound == "tight")
    fail(Fault::options, "--objective predictive is not a bound, so leave out --bound");
  if (options.uses_gpu)
    fail(Fault::options, "--device cuda does not support --objective predictive; use --device cpu");
}

std::string kernel_of(const OptionValue& value) {
  if (lowercase(value.text()) == "auto") return "matern52";
  check_kernel(Expression::parse("--kernel", value.text()));
  return value.text();
}

std::string likelihood_of(const OptionValue& value) {
  // The likelihood is built only to check its arguments.
  const Expression call = Expression::parse("--likelihood", value.text());
  Parameters unused;
  likelihood_kind(call).make(call, {&unused, 1, 1, 2, {}});
  return value.text();
}

}  // namespace

OptionTable model_options() {
  using enum Option::Scope;
  using enum Option::Form;
  OptionTable design = {
      left_open_by(
          "auto",
          {"method", "NAME", "auto", model, value,
           "One of " + join(method_choices()) +
               ". With auto, the cheapest suitable one of exact, sgpr and svgp is chosen. With "
               "best, several models are tried on held-out rows, and the winner is trained on all.",
           method_choices()}),
      left_open_by(
          "auto",
          {"kernel", "EXPR", "auto", model, value,
           "The covariance function, such as 'rbf(lengthscale=[1,3])' or 'rbf * periodic(period=1) "
           "+ linear'. With auto it is matern52, but --method neighbours chooses the smoothness.",
           kernel_names()}),
      {"likelihood", "EXPR", "gaussian", model, value,
       "The distribution of an observation, such as 'student-t(df=4)', bernoulli or poisson.",
       likelihood_names()},
      {"mean", "zero|constant|linear", "constant", model, value, "The prior mean function."},
      {"bound", "standard|tight", "standard", model, value,
       "Which lower bound to maximise, for sgpr and for svgp with Gaussian noise."},
      {"objective", "elbo|predictive", "elbo", model, value,
       "For svgp and deep with Gaussian noise. With predictive, training maximises the density of "
       "the predictions, which gives sharper error bars where the error varies with the inputs."},
      {"outputs", "independent|correlated", "independent", model, value,
       "With correlated, several targets are a mix of latent functions, and learn from each other. "
       "Use it for curves and fields, and where some targets are seldom measured."},
      {"latents", "Q", "auto", model, value,
       "For correlated targets: the number of latent functions. With auto it is chosen from the "
       "data."}};
  for (const Method* method : all_methods()) design = concatenate({design, method->own_options()});
  const OptionTable start = {
      {"restarts", "N", "auto", model, value,
       "How many starting points to try on a sample of the rows. With auto it is about 6 to 16. "
       "With 1 there is no search."},
      {"input-transform", "auto|none|asinh", "auto", model, value,
       "With asinh, inputs with heavy tails are compressed as by a logarithm. With auto, that is "
       "done if the search finds that it clearly improves the fit."},
      {"inducing", "M", "auto", model, value,
       "The number of inducing points. With auto it is 256, or 128 per layer of a deep model."},
      {"inducing-init", "kmeans|greedy|random", "kmeans", model, value,
       "How to place the initial inducing points."},
      {"inducing-file", "FILE", "", model, path, "A table with the initial inducing points."},
      {"init-from", "MODEL", "", model, path,
       "Start from a trained model, to continue on new data or with more inducing points."},
      {"jitter", "J", "auto", model, value,
       "Added to the diagonal of the inducing points' covariance, and raised if a factorisation "
       "fails. With auto it starts at 1e-6 or less, and may also fall."}};
  return concatenate({with_topic("Choosing the model", design),
                      with_topic("Starting values", start), optimizer_options()});
}

ModelOptions read_model_options(const OptionReader& given) {
  Design design{.method = given("method").choice(method_choices()),
                .bound = given("bound").choice({"standard", "tight"}),
                .kernel = kernel_of(given("kernel")),
                .likelihood = likelihood_of(given("likelihood")),
                .mean = given("mean").choice({"zero", "constant", "linear"}),
                .objective = given("objective").choice({"elbo", "predictive"})};
  for (const Method* method : all_methods()) method->read_own_options(given, design);
  const StartOptions start{
      .inducing = given("inducing").integer_or_auto(1, most_inducing),
      .inducing_init = given("inducing-init").choice({"greedy", "kmeans", "random"}),
      .inducing_file = given("inducing-file").text(),
      .init_from = given("init-from").text(),
      .jitter = given("jitter").number_or_auto(1e6, true),
      .restarts = given("restarts").integer_or_auto(0, most_restarts),
      .input_transform = given("input-transform").choice({"auto", "none", "asinh"}),
      .is_kernel_open = lowercase(given("kernel").text()) == "auto"};
  return {design,
          start,
          read_optimizer_options(given),
          read_uses_gpu(given),
          given("outputs").choice({"independent", "correlated"}) == "correlated",
          given("latents").integer_or_auto(1, most_latents)};
}

void check_method(const ModelOptions& options, const OptionMap& given) {
  const Design& design = options.design;
  if (design.method == best_method) {
    fail(Fault::options,
         "--method best works only with train; give the winner's options, which are in its run's "
         "config.ini");
  }
  const std::string likelihood = Expression::parse("--likelihood", design.likelihood).name();
  const bool is_gaussian = likelihood == "gaussian";
  const MethodTraits* chosen =
      design.method == "auto" ? nullptr : &find_method(design.method).traits;
  check_predictive(options, chosen, likelihood);
  if (options.uses_gpu && chosen != nullptr) require_gpu_support(design);
  if (!is_gaussian && chosen != nullptr && !chosen->takes_any_likelihood) {
    fail(Fault::options,
         "--method {} needs Gaussian noise, and the likelihood is {}; use --method svgp",
         design.method, likelihood);
  }
  if (design.bound == "tight" && !(is_gaussian && (chosen == nullptr || chosen->has_tight_bound))) {
    fail(Fault::options,
         "--bound tight does not apply to {}; use it with sgpr or svgp and Gaussian noise",
         is_gaussian ? design.method : likelihood);
  }
  for (const Method* other : all_methods()) {
    if (&other->traits == chosen) continue;
    for (const Option& option : other->own_options()) {
      if (!given.contains(option.name) ||
          same_value(option, given.at(option.name), option.fallback))
        continue;
      fail(Fault::options, "--{} does not apply to --method {}; use --method {}", option.name,
           design.method, other->traits.name);
    }
  }
  if (options.latents && !options.correlates)
    fail(Fault::options, "--latents needs --outputs correlated");
  if (!options.start.inducing_file.empty() && !options.start.init_from.empty()) {
    fail(Fault::options, "--inducing-file and --init-from both set the inducing points; give one");
  }
}

}  // namespace shardgp
