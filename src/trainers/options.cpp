#include "trainers/options.hpp"

namespace shardgp {

OptionTable optimizer_options() {
  using enum Option::Scope;
  using enum Option::Form;
  const OptionTable any = {
      {"steps", "N", "auto", kept, value,
       "Train up to step N. With auto, train until the objective has converged."},
      {"fix", "GROUPS", "", model, list,
       "Hold these at their starting values: any of kernel, likelihood, inducing, mean and "
       "mixing."},
      {"priors", "weak|none", "weak", model, value,
       "Weak priors stop few rows from overfitting the lengthscales of many inputs, and keep the "
       "noise large enough for float64. With none, training maximises the plain objective."}};
  const OptionTable minibatch = {
      left_open_by(
          "scaled",
          {"batch-size", "B|scaled", "auto", model, value,
           "Rows per step, over all ranks together. With auto it starts at 1024 rows, or 4 per "
           "inducing point if that is larger, and later doubles twice. For neighbours it is 128. "
           "With scaled, a new run on many cores takes 2 rows per inducing point and core, or 16 "
           "per GPU."}),
      {"optimizer", "natural|adam", "natural", model, value,
       "Whether q(u) is updated by natural gradients or by Adam."},
      {"learning-rate", "R", "auto", model, value,
       "Adam's learning rate before it decays. With auto it is 0.04."},
      {"natural-step", "G", "auto", model, value,
       "The natural gradient's step size before it decays. With auto it is 0.1, or more with large "
       "batches."},
      {"hyper-every", "K", "auto", model, value,
       "Update the hyperparameters and the inducing points only on every Kth step. With auto, K is "
       "1."},
      {"precision", "double|mixed", "double", model, value,
       "With mixed, matrices are multiplied in float32 for as long as that is accurate enough."}};
  return concatenate({with_topic("Training", any),
                      with_topic("Minibatch training, for svgp, deep and neighbours", minibatch)});
}

OptimizerOptions read_optimizer_options(const OptionReader& given) {
  const std::string batch = lowercase(given("batch-size").text());
  const bool scales_batch = batch == "scaled";
  if (!scales_batch && batch != "auto" && !parse_integer(batch))
    given("batch-size").refuse("a number of rows, auto or scaled");
  return {.steps = given("steps").integer_or_auto(0),
          .fix = given("fix").choices({"kernel", "likelihood", "inducing", "mean", "mixing"}),
          .has_priors = given("priors").choice({"weak", "none"}) == "weak",
          .batch_size = scales_batch ? std::nullopt : given("batch-size").integer_or_auto(1),
          .scales_batch = scales_batch,
          .natural = given("optimizer").choice({"natural", "adam"}) == "natural",
          .learning_rate = given("learning-rate").number_or_auto(1e6),
          .natural_step = given("natural-step").number_or_auto(1),
          .hyper_every = given("hyper-every").integer_or_auto(1),
          .mixed_precision = given("precision").choice({"double", "mixed"}) == "mixed"};
}

}  // namespace shardgp
