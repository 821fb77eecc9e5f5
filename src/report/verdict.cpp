#include "methods/verdict.hpp"

#include <numeric>

#include "methods/catalogue.hpp"
#include "report/parts.hpp"

namespace shardgp {
namespace {

using plot::Sentence;
using plot::Tone;

// Returns a remedy if there is reason to think that the scored rows are unlike the training rows.
std::optional<std::string> remedy_for_unlike_rows(const ReportTarget& subject) {
  if (!subject.scored.extrapolation.empty())
    return "Some rows lie far outside the training inputs; train on rows like them.";
  if (subject.scored.has_new_groups) {
    return "If it does better without --groups, the model does not carry over to new groups. Add "
           "inputs that say how the groups differ, or train on more groups.";
  }
  return {};
}

// Returns the options that choose another likelihood for this model.
std::string with_likelihood(const ReportTarget& subject, const char* name) {
  if (subject.model.is_correlated() && name == std::string_view("heteroscedastic"))
    return "--likelihood heteroscedastic with independent targets";
  const bool is_bound_to_gaussian =
      find_method(subject.predictor().spec().design.method).traits.keeps_rows;
  return fmt::format("--likelihood {}{}", name,
                     is_bound_to_gaussian ? " in place of this --method" : "");
}

Sentence on_accuracy(const ReportTarget& subject) {
  Metrics metrics = subject.scores().metrics();
  std::string facts;
  if (const auto* classes = dynamic_cast<const ClassScores*>(&subject.scores())) {
    facts = fmt::format(
        "The model classifies {} of the rows correctly, where the most common class alone would "
        "give {}.",
        percent(metric(metrics, "accuracy")),
        percent(classes->confusion().rowwise().sum().maxCoeff() / subject.rows()));
    // Probabilities that are merely overconfident can lose to the shares of the classes.
    if (!(metric(metrics, "auc") < 0.6)) return {facts};
  } else {
    const double r2 = metric(metrics, "r2");
    const double rmse = metric(metrics, "rmse");
    if (std::isnan(r2)) return {fmt::format("The RMSE is {}.", number_text(rmse, 3))};
    facts = fmt::format("The model explains {} of the variance, with an RMSE of {}.",
                        r2 > 0 ? percent(r2) : "none", number_text(rmse, 3));
    // A bias is a fault of another kind, so it is taken out here.
    const double bias = dynamic_cast<const NumberScores&>(subject.scores()).bias();
    metrics.insert(metrics.begin(), {"r2", r2 + (1 - r2) * std::pow(bias / rmse, 2)});
  }
  if (subject.rows() < 20 || !explains_nothing(metrics, subject.predictor().spec())) return {facts};
  return {
      fmt::format("{} So it explains nothing here: a constant would do about as well. {}", facts,
                  remedy_for_unlike_rows(subject).value_or(
                      remedy_for_poor_fit(subject.model, subject.index))),
      Tone::problem};
}

bool is_biased(const NumberScores& scores, double rows) {
  const Metrics metrics = scores.metrics();
  const double spread = std::max(1.0, metric(metrics, "z_sd"));
  return std::abs(metric(metrics, "z_mean")) > spread * (0.3 + 3 / std::sqrt(rows));
}

Sentence on_bias(const NumberScores& scores) {
  const Metrics metrics = scores.metrics();
  const double shift = metric(metrics, "z_mean");
  return {
      fmt::format("The predictions are biased: they are too {} by {} on average, which is {} "
                  "predictive standard deviations, and the 95% intervals contain {} of the "
                  "observations. These rows differ from the training rows, as happens in a gap or "
                  "after a drift. Add training rows like them, or an input that tells them apart.",
                  shift > 0 ? "low" : "high", number_text(std::abs(scores.bias()), 3),
                  number_text(std::abs(shift), 2), percent(metric(metrics, "coverage95"))),
      Tone::problem};
}

// Returns a sentence if the standardised errors have heavier tails than a normal distribution.
// They are a problem if the few errors in the tails outweigh all others.
std::optional<Sentence> on_tails(const ReportTarget& subject, const NumberScores& scores) {
  const ErrorHistogram& errors = scores.errors();
  const double width = std::max(1.0, errors.limit_holding(0.95) / z95);
  const double far = std::round(subject.rows() * (1 - errors.share_within(4 * width)));
  const bool dominate = metric(scores.metrics(), "z_sd") > 1.3 * width;
  if (far < 1 || (!dominate && far < std::max(3.0, 0.004 * subject.rows()))) return {};
  const bool is_robust = subject.predictor().spec().design.likelihood.starts_with("student");
  return Sentence{
      fmt::format("The errors have heavy tails: a few rows are far outside their intervals. {} "
                  "off by more than {} predictive standard deviations, and the worst by {}. {}If "
                  "the response changes abruptly, try --kernel matern12 or --method deep.",
                  count_of(std::llround(far), "row") + (far == 1 ? " is" : " are"),
                  number_text(4 * width, 2), number_text(errors.limit_holding(1 - 1e-12), 2),
                  is_robust ? ""
                            : fmt::format("If they are outliers, try {}. ",
                                          with_likelihood(subject, "student-t"))),
      dominate ? Tone::problem : Tone::note};
}

std::string remedy_for_narrow_intervals(const ReportTarget& subject) {
  if (const auto remedy = remedy_for_unlike_rows(subject)) return *remedy;
  if (subject.predictor().spec().design.likelihood.starts_with("poisson"))
    return "The counts vary more than a Poisson distribution allows; try --likelihood "
           "negative-binomial.";
  return fmt::format(
      "If the function is rough, try --kernel matern32 or matern12. If the noise varies with the "
      "inputs, try {}. With few rows, more of them help most.",
      with_likelihood(subject, "heteroscedastic"));
}

// Returns a sentence if the noise varies with the prediction or with an input. Where the error is
// mostly the latent function's, nearby rows share it, and its size varies by chance.
std::optional<Sentence> on_uneven_noise(const ReportTarget& subject) {
  const Matrix& found = subject.scored.sample_predictions[subject.index];
  const Specification& spec = subject.predictor().spec();
  if (found.rows() == 0 || !spec.design.likelihood.starts_with("gaussian") ||
      (!spec.target.log &&
       2 * found.col(Predictions::latent_variance).sum() > found.col(Predictions::variance).sum()))
    return {};
  if (auto sentence = on_uneven_errors(subject, nullptr)) return sentence;
  for (const Input& input : subject.model.inputs) {
    if (input.is_category()) continue;
    if (auto sentence = on_uneven_errors(subject, &input)) return sentence;
  }
  return {};
}

std::string remedy_for_wide_intervals(const ReportTarget& subject) {
  const auto& findings = subject.model.targets[subject.index].findings;
  const auto ratio = findings.find("unexplained_to_noise");
  if (ratio != findings.end() && ratio->second > 0.1)
    return "More inducing points would narrow them.";
  return "If these rows have less noise than the training rows, that is to be expected. For a "
         "smooth function, try --kernel rbf.";
}

}  // namespace

// The errors are limited to 4 standard deviations, so that a few outliers do not decide.
std::optional<Sentence> on_uneven_errors(const ReportTarget& subject, const Input* input) {
  const Matrix& found = subject.scored.sample_predictions[subject.index];
  const ConstView cells = *subject.sample.cells;
  const Index third = found.rows() / 3;
  if (third < 30) return {};
  const Vector along =
      input != nullptr ? Vector(cells.row(input->first)) : Vector(found.col(Predictions::mean));
  if (along.minCoeff() == along.maxCoeff()) return {};
  std::vector<Index> order(along.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index i) { return along[i]; });
  const Vector sizes = found(order, TableScores::z_column).cwiseAbs().cwiseMin(4);
  const double growth = sizes.tail(third).sum() / sizes.head(third).sum();
  if (!(std::abs(std::log(growth)) > 0.3 + 3 / std::sqrt(third))) return {};
  const bool could_log =
      input == nullptr && growth > 1 && !subject.target().log && subject.observed().minCoeff() > 0;
  return Sentence{
      fmt::format(
          "The intervals are too narrow for some rows and too wide for others: the "
          "standardised errors are {} times as large in the highest third of {} as in the "
          "lowest third. Try {}{}.",
          number_text(growth, 2), input != nullptr ? shown(input->column) : "the predictions",
          could_log ? "--transform log, or " : "", with_likelihood(subject, "heteroscedastic")),
      Tone::note};
}

Sentence verdict_on_intervals(const ReportTarget& subject, const NumberScores& scores) {
  const double rows = subject.rows();
  if (is_biased(scores, rows)) return on_bias(scores);
  const double coverage = metric(scores.metrics(), "coverage95");
  const double chance = std::sqrt(0.95 * 0.05 / rows);
  const double factor = scores.errors().limit_holding(0.95) / z95;
  const std::string facts =
      fmt::format("the 95% intervals contain {} of the observations", percent(coverage));
  if (coverage < 0.95 - std::max(0.03, 3 * chance)) {
    return {fmt::format("The intervals are too narrow, so the model is overconfident: {}, and "
                        "would need to be {} times as wide. {}",
                        facts, number_text(factor, 2), remedy_for_narrow_intervals(subject)),
            Tone::problem};
  }
  if (rows < 50)
    return {fmt::format("There are too few rows to judge the error bars; {}.", facts), Tone::note};
  if (factor < 0.8 - 2 / std::sqrt(rows)) {
    return {fmt::format("The intervals are wider than they need be: {}, and {} times their width "
                        "would be enough. {}",
                        facts, number_text(factor, 2), remedy_for_wide_intervals(subject)),
            Tone::note};
  }
  return {fmt::format("The error bars hold: {}.", facts), Tone::good};
}

Sentence verdict_on_probabilities(const ClassScores& scores, double rows) {
  double confidence = 0;
  for (const ClassScores::CalibrationBin& band : scores.calibration())
    confidence += band.rows * band.confidence / rows;
  const double accuracy = scores.confusion().trace() / rows;
  const double margin = std::max(0.03, 3 * std::sqrt(confidence * (1 - confidence) / rows));
  const std::string facts =
      fmt::format("it expects to be right {} of the time, and is right {} of the time",
                  percent(confidence), percent(accuracy));
  if (accuracy < confidence - margin)
    return {fmt::format("The model is overconfident: {}. Check that these rows come from the same "
                        "source as the training rows, or train on more rows.",
                        facts),
            Tone::problem};
  if (accuracy > confidence + margin)
    return {fmt::format("The model is more cautious than it needs to be: {}. More inducing points "
                        "may sharpen it.",
                        facts),
            Tone::note};
  return {fmt::format("The model's probabilities hold: {}.", facts), Tone::good};
}

std::vector<Sentence> verdict(const ReportTarget& subject) {
  std::vector<Sentence> found = {on_accuracy(subject)};
  const SavedModel::Entry& entry = subject.model.targets[subject.index];
  if (const std::string text = convergence_warning(entry); !text.empty())
    found.push_back({text, Tone::problem});
  if (const std::string text = constant_target_warning(subject.target()); !text.empty())
    return {found[0], {text + '.', Tone::problem}};
  if (subject.scored.has_training_rows) {
    found.push_back(
        {fmt::format("These are the training rows, so the scores flatter the model and say nothing "
                     "about its uncertainty. {}",
                     subject.model.usage.held_out > 0
                         ? "Add --held-out to score only the rows that it has not seen."
                         : "Score other rows, or use cross-validate."),
         Tone::problem});
    return found;
  }

  const auto* numbers = dynamic_cast<const NumberScores*>(&subject.scores());
  const Sentence calibration =
      numbers != nullptr ? verdict_on_intervals(subject, *numbers)
                         : verdict_on_probabilities(
                               dynamic_cast<const ClassScores&>(subject.scores()), subject.rows());
  const std::optional<Sentence> tails =
      numbers != nullptr ? on_tails(subject, *numbers) : std::nullopt;
  // Praise for the error bars of a useless model, or of one that some rows refute, would mislead.
  const bool is_refuted = found[0].tone == Tone::problem || (tails && tails->tone == Tone::problem);
  const std::optional<Sentence> uneven =
      numbers != nullptr ? on_uneven_noise(subject) : std::nullopt;
  if (calibration.tone == Tone::problem || (!is_refuted && !uneven)) found.push_back(calibration);
  if (uneven) found.push_back(*uneven);
  if (tails) found.push_back(*tails);
  return found;
}

}  // namespace shardgp
