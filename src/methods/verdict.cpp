#include "methods/verdict.hpp"
#include "data/omissions.hpp"

#include "methods/catalogue.hpp"

namespace shardgp {
namespace {

// The hyperparameters were fitted to the same rows, so pure noise gives an R² of a few over their
// number.
bool fit_explains_nothing(const SavedModel::Entry& entry) {
  const double chance = std::min(8 / entry.finding("fit_rows"), 0.1);
  return explains_nothing(
      {{"r2", entry.finding("fit_r2") - chance}, {"msll", entry.finding("fit_msll")}},
      entry.fitted.gp->spec());
}

// A pattern in the errors is no concern if the errors are tiny.
bool misses_structure(const SavedModel::Entry& entry) {
  const double pattern = entry.finding("fit_pattern");
  return pattern > 0.2 && pattern * (1 - entry.finding("fit_r2")) > 1e-4;
}

// Returns whether there could be more inducing points.
bool has_spare_rows(const SavedModel& model, std::size_t target) {
  const Specification& spec = model.spec(target);
  return find_method(spec.design.method).traits.has_inducing_points &&
         spec.target.rows > spec.design.inducing;
}

// Returns a warning if there are too few rows to learn a lengthscale for each feature, or "".
std::string few_rows_warning(const SavedModel& model, const SavedModel::Entry& entry) {
  const Index features = std::ssize(model.spec().features.names);
  const bool is_close_fit = entry.finding("fit_r2") > 0.9999;
  const Index rows = entry.spec().target.rows;
  if (rows >= 50 + 10 * features || is_close_fit) return "";
  return fmt::format(
      "With only {} for {}, the lengthscales are uncertain, and the model may be less accurate "
      "than its error bars say. Check it with cross-validate. More rows would help, and so would "
      "leaving out inputs that cannot matter, with --ignore.",
      count_of(rows, "row"), count_of(features, "feature"));
}

}  // namespace

bool explains_nothing(const Metrics& scores, const Specification& spec) {
  if (!spec.target.labels.empty()) return metric(scores, "msll") > -0.005;
  // Outliers can hide a good fit from R², and a model of the noise need not explain the mean.
  const Expression call = Expression::parse("--likelihood", spec.design.likelihood);
  const bool goes_by_density = spec.target.log || (call.name() != "gaussian" &&
                                                   likelihood_kind(call).support == Support::real);
  return metric(scores, "r2") < 0.02 && (!goes_by_density || metric(scores, "msll") > -0.1);
}

std::string remedy_for_poor_fit(const SavedModel& model, std::size_t target) {
  const Index m = model.spec(target).design.inducing;
  const std::string finer =
      has_spare_rows(model, target)
          ? fmt::format("more inducing points, such as --inducing {}", std::min(4 * m, model.rows))
          : "a kernel that suits the data, such as 'matern52 + periodic' for a cycle";
  return fmt::format(
      "{}Try a wider search, with --restarts 40, or {}. If the target changes over short "
      "distances, start from a short lengthscale, as in --kernel 'matern52(lengthscale=L)'. If the "
      "rows form distant clusters, train a model on each.",
      model.usage.mean_weight > 1
          ? "A weight above 1 counts as copies of a row that agree exactly, which can make the "
            "noise seem to be 0; divide the weights by the largest. "
          : "",
      finer);
}

std::string convergence_warning(const SavedModel::Entry& entry) {
  if (entry.finding("converged") != 0) return "";
  const bool has_fixed_steps = entry.fitted.state.neighbours > 0;
  return fmt::format("Training had not converged after {}. {} on with --resume --steps {}.",
                     count_of(entry.steps, "step"),
                     has_fixed_steps ? "Go" : "Train again without --steps, or go",
                     std::max<Index>(4 * entry.steps, 500));
}

std::string constant_target_warning(const Target& target) {
  if (target.sd != 0 || !target.labels.empty()) return "";
  return fmt::format(
      "{} had only one value in training, so the model cannot know how much it varies, and its "
      "error bars mean nothing",
      shown(target.name));
}

void warn_of_constant_targets(const SavedModel& model, const Notify& warn) {
  Names constant;
  for (const Target& target : targets_of(model))
    constant.push_back(constant_target_warning(target));
  std::erase(constant, "");
  warn_of_some(constant, warn);
}

std::vector<Concern> concerns_about(const SavedModel& model, std::size_t target) {
  const SavedModel::Entry& entry = model.targets[target];
  const std::string name = shown(model.spec(target).target.name);
  if (const std::string text = constant_target_warning(model.spec(target).target); !text.empty())
    return {{text + ". Add rows with other values.", true}};
  std::vector<Concern> found;
  if (const std::string text = convergence_warning(entry); !text.empty())
    found.push_back({text, false});
  // The next two are to be expected of a run that was cut short.
  const bool is_final = found.empty();
  if (misses_structure(entry)) {
    found.push_back(
        {fmt::format("The model of {} {}: similar rows have similar errors, and at least {} of the "
                     "errors' variance is not noise. {}",
                     name,
                     fit_explains_nothing(entry) ? "explains nothing, although there is structure"
                                                 : "misses some structure",
                     percent(entry.finding("fit_pattern")), remedy_for_poor_fit(model, target)),
         is_final && entry.finding("fit_pattern") * (1 - entry.finding("fit_r2")) > 0.1});
  } else if (fit_explains_nothing(entry)) {
    found.push_back({fmt::format("The model of {} explains nothing: it does hardly better than a "
                                 "constant. The inputs may not determine the target. {}",
                                 name, remedy_for_poor_fit(model, target)),
                     is_final});
  }
  if (found.empty() && entry.finding("unexplained_to_noise") > 0.5 &&
      has_spare_rows(model, target)) {
    found.push_back(
        {fmt::format(
             "The inducing points limit the accuracy of the model of {}, and much of what it "
             "calls noise may be their error. Try --inducing {}.",
             name, std::min(4 * model.spec(target).design.inducing, model.rows)),
         false});
  }
  if (const std::string text = few_rows_warning(model, entry); !text.empty())
    found.push_back({text, false});
  return found;
}

// Among 400 rows with independent errors, chance gives a gain of at most a few percent.
std::string advice_on_neighbours(const SavedModel::Entry& entry) {
  const double gain = entry.finding("neighbours_gain");
  if (!(gain > 0.1)) return "";
  return fmt::format(
      "Nearby rows have similar errors, so the table has detail that the inducing points blur. "
      "Correcting each row by its neighbours lowers the RMSE by about {:.0f}%. Try --method "
      "neighbours, whose model is larger because it holds the training rows.",
      100 * gain);
}

// It is judged by the mean of d/σ², the unexplained prior variance over the noise variance. The
// ELBO's trace term costs half of that, in nats per row.
std::string advice_on_inducing_points(const SavedModel& model, std::size_t target) {
  constexpr double noticeable = 0.02;
  const SavedModel::Entry& entry = model.targets[target];
  const double ratio = entry.finding("unexplained_to_noise");
  if (std::isnan(ratio)) return "";
  const std::string facts = fmt::format(
      "the inducing points leave {} of the prior variance unexplained. That is {} times the noise "
      "variance, and more than {} is noticeable",
      percent(entry.finding("unexplained_share")), number_text(ratio, 2), noticeable);
  if (ratio > noticeable && !has_spare_rows(model, target))
    return fmt::format("With one inducing point per row, --method exact is the better choice: {}.",
                       facts);
  if (ratio > noticeable) return fmt::format("More inducing points would help: {}.", facts);
  if (misses_structure(entry) || fit_explains_nothing(entry) ||
      !advice_on_neighbours(entry).empty()) {
    return "The inducing points suffice for this fit, but the fit may be too smooth because they "
           "are too few.";
  }
  return fmt::format("More inducing points are unlikely to help: {}.", facts);
}

}  // namespace shardgp
