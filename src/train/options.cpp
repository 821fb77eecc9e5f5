#include "train/options.hpp"
#include "methods/catalogue.hpp"
#include "methods/devices.hpp"
#include "options/saved_options.hpp"

namespace shardgp {
namespace {

OptionTable validation_options() {
  using enum Option::Scope;
  using enum Option::Form;
  return {holdout_option(),
          {"validation", "FILE", "", kept, path,
           "A table of held-out rows. Their scores appear in the log and the history, and decide "
           "early stopping."},
          {"patience", "N", "10", model, value,
           "Stop after N validations without an improvement, and keep the best model. With 0, the "
           "scores are only reported."}};
}

}  // namespace

const OptionTable& train_options() {
  static const OptionTable table = common_first(
      concatenate({data_options(), model_options(), with_topic("Training", {seed_option()}),
                   with_topic("Validation", validation_options()), job_options(),
                   with_topic("Running the job", {device_option()})}),
      {"data", "out", "target", "features", "ignore", "likelihood", "kernel", "inducing", "holdout",
       "resume", "overwrite"});
  return table;
}

TrainOptions read_train_options(const OptionMap& as_given) {
  const OptionMap given = with_usual_spelling(as_given);
  const OptionReader reader(train_options(), given);
  return {.given = given,
          .data = read_data_options(reader),
          .model = read_model_options(reader),
          .validation = {reader("validation").text(), reader("patience").integer(0)},
          .resources = read_resource_options(reader),
          .job = read_job_options(reader),
          .seed = read_seed(reader)};
}

void check_combination(const TrainOptions& options) {
  check_method(options.model, options.given);
  const std::string& likelihood = options.model.design.likelihood;
  const Expression call = Expression::parse("--likelihood", likelihood);
  const bool learns_gaussian_noise = call.name() == "gaussian" && noise_column(call).name.empty();
  if (std::ranges::count(options.data.transforms, "log") > 0 && !learns_gaussian_noise) {
    fail(Fault::options,
         "--transform log needs Gaussian noise of one learned variance, not {}; for positive "
         "targets there is also --likelihood gamma",
         shown(likelihood));
  }
  if (options.data.holdout && !options.validation.file.empty())
    fail(Fault::options, "--holdout and --validation both set the validation rows; give one");
}

OptionMap inherit_options(OptionMap given, const SavedModel& earlier) {
  Names transforms;
  for (std::size_t i = 0; i < earlier.targets.size(); ++i)
    transforms.emplace_back(earlier.spec(i).target.log ? "log" : "none");
  const Design& design = earlier.spec().design;
  const OptionMap fixed = {{"outputs", earlier.is_correlated() ? "correlated" : "independent"},
                           {"kernel", design.kernel},
                           {"likelihood", design.likelihood},
                           {"mean", design.mean},
                           {"transform", join_list(transforms)},
                           {"offset", earlier.spec().target.offset_column},
                           {"sphere", join_list(sphere_of(earlier.inputs))},
                           {"impute", earlier.usage.imputes ? "true" : "false"}};
  for (const auto& [key, value] : fixed) {
    keep_earlier_value(given, find_option(train_options(), key), value, "the model of --init-from",
                       "leave one of the two options out");
  }
  if (earlier.is_correlated() && given.contains("latents") && given["latents"] != "auto") {
    keep_earlier_value(given, find_option(train_options(), "latents"),
                       std::to_string(design.latents), "the model of --init-from",
                       "leave one of the two options out");
  }
  if (!given.contains("method") || lowercase(given["method"]) == design.method)
    given.try_emplace("objective", design.objective);
  find_method(design.method).pass_on_options(design, given);
  given.try_emplace("target", join_list(earlier.target_names()));
  given.try_emplace("features", join_list(names_of(earlier.inputs)));
  given.try_emplace("date-format", earlier.usage.date_format);
  given.try_emplace("missing", join_list(earlier.usage.missing));
  return given;
}

}  // namespace shardgp
