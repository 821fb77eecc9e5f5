#include "sweep/race.hpp"

#include <algorithm>

#include "likelihoods/special.hpp"

namespace shardgp {
namespace {

constexpr std::size_t most_trials = 5;
constexpr double least_gain = 0.02;  // in score, for which a doubling of the steps is worthwhile
// A trailing candidate goes on if this many more doublings, each as good as its last, would put it
// in the lead. After its first trial, it goes on if it is within `first_gap`.
constexpr double hoped_doublings = 3;
constexpr double first_gap = 0.3;
// The trials and the winner may take this many seconds, or the trials twice as long as the winner.
constexpr double least_allowance = 160;

}  // namespace

// If many targets have the same value, such as zero, narrow error bars on those rows can lower the
// NLPD without limit while the other rows get worse. So what the error bars gain over one constant
// error bar counts in full only up to a nat.
double TrialResult::score() const {
  if (std::isnan(rmse)) return nlpd;
  const double with_constant_bar = std::log(rmse) + (special::log_two_pi + 1) / 2;
  return nlpd + 0.9 * std::max(with_constant_bar - nlpd - 1, 0.0) + std::log(rmse);
}

const TrialResult& Race::Entrant::best() const {
  return *std::ranges::min_element(trials, {}, &TrialResult::score);
}

double Race::Entrant::gain() const {
  return trials.size() < 2 ? INFINITY : trials.end()[-2].score() - trials.back().score();
}

double Race::Entrant::seconds() const {
  double sum = 0;
  for (const TrialResult& trial : trials) sum += trial.seconds;
  return sum;
}

Race::Race(const std::vector<Candidate>& candidates, Index held_out_rows)
    : held_out_rows_(held_out_rows) {
  for (const Candidate& candidate : candidates) entrants_.push_back({candidate});
}

// To replace `auto`, a candidate must be better by a standard error, and not worse by more than
// that in either figure.
double Race::handicap(const Entrant& entrant) const {
  if (&entrant == entrants_.data()) return 0;
  const double error = standard_error();
  const TrialResult& own = entrant.best();
  const TrialResult& usual = entrants_[0].best();
  const bool is_worse = own.nlpd > usual.nlpd + error || std::log(own.rmse / usual.rmse) > error;
  return is_worse ? INFINITY : error;
}

const Race::Entrant& Race::leader() const {
  return *std::ranges::min_element(entrants_, {}, [&](const Entrant& own) {
    return own.trials.empty() ? INFINITY : own.best().score() + handicap(own);
  });
}

bool Race::is_worth_starting(const Candidate& candidate) const {
  return candidate.builds_on.empty() || std::ranges::any_of(entrants_, [&](const Entrant& own) {
           return own.candidate.name == candidate.builds_on && !own.trials.empty() &&
                  own.trials[0].score() < entrants_[0].trials[0].score();
         });
}

double Race::gap(const Entrant& entrant) const {
  return entrant.trials.back().score() - leader().best().score();
}

bool Race::is_about_to_lead(const Entrant& entrant) const {
  return entrant.trials.size() > 1 && gap(entrant) < entrant.gain();
}

bool Race::goes_on(const Entrant& entrant) const {
  if (!entrant.refusal.empty()) return false;
  if (entrant.trials.empty()) return is_worth_starting(entrant.candidate);
  if (entrant.trials.back().is_final || entrant.trials.size() == most_trials ||
      entrant.gain() < least_gain)
    return false;
  if (entrant.trials.size() == 1)
    return entrant.candidate.starts_slowly || gap(entrant) < first_gap;
  return gap(entrant) < hoped_doublings * entrant.gain();
}

// Candidates with fewer trials come first, and among those the ones with better scores. A doubling
// takes as long as all trials before it, and training the winner at least twice as long.
Race::Entrant* Race::next() {
  if (!has_result()) return entrants_.data();
  const Entrant& first = leader();
  const double allowance =
      std::max(least_allowance - first.seconds(),
               (first.gain() >= least_gain && first.trials.size() > 1 ? 5 : 2) * first.seconds());
  const auto turn = [](const Entrant& own) {
    return std::pair(own.trials.size(), own.trials.empty() ? 0 : own.best().score());
  };
  Entrant* chosen = nullptr;
  bool has_rival = false;
  for (Entrant& own : entrants_) {
    const bool fits = &own == &first || own.trials.empty() || is_about_to_lead(own) ||
                      seconds() + own.seconds() < allowance;
    if (is_cut_short || !fits || !goes_on(own)) continue;
    has_rival |= &own != &first;
    if (chosen == nullptr || turn(own) < turn(*chosen)) chosen = &own;
  }
  // A leader without a rival goes on only to find its number of steps.
  return has_rival || first.candidate.may_overfit ? chosen : nullptr;
}

std::optional<Index> Race::final_steps() const {
  const Entrant& winner = leader();
  if (winner.candidate.first_steps == 0) return std::nullopt;
  if (is_cut_short) return winner.best().steps;
  if (!winner.candidate.may_overfit) return std::nullopt;
  return winner.best().steps * (winner.gain() >= least_gain ? 2 : 1);
}

double Race::seconds() const {
  double sum = 0;
  for (const Entrant& entrant : entrants_) sum += entrant.seconds();
  return sum;
}

Json Race::ranking() const {
  std::vector<const Entrant*> order;
  for (const Entrant& own : entrants_) {
    if (!own.trials.empty()) order.push_back(&own);
  }
  std::ranges::stable_sort(order, {}, [first = &leader()](const Entrant* own) {
    return std::pair(own != first, own->best().score());
  });
  Json json = Json::array();
  for (const Entrant* own : order) {
    const TrialResult& best = own->best();
    json.push_back({{"candidate", own->candidate.name},
                    {"method", best.method},
                    {"options", own->candidate.options},
                    {"steps", best.steps},
                    {"score", best.score()},
                    {"nlpd", best.nlpd},
                    {"rmse", best.rmse},
                    {"coverage95", best.coverage},
                    {"bytes", static_cast<Index>(best.bytes)},
                    {"trial_seconds", own->seconds()},
                    {"seconds_a_row", best.seconds_a_row}});
  }
  return json;
}

StateDict Race::save() const {
  StateDict entries;
  entries.set("held_out_rows", held_out_rows_);
  entries.set("is_cut_short", Index{is_cut_short ? 1 : 0});
  for (std::size_t k = 0; k < entrants_.size(); ++k) {
    StateDict own = save_fields(entrants_[k].candidate);
    own.nest("options", as_entries(entrants_[k].candidate.options));
    own.set("refusal", entrants_[k].refusal);
    for (std::size_t t = 0; t < entrants_[k].trials.size(); ++t)
      own.nest(fmt::format("trials/{}", t), save_fields(entrants_[k].trials[t]));
    entries.nest(fmt::format("entrants/{}", k), own);
  }
  return entries;
}

Race Race::load(const StateDict& entries) {
  Race race({}, entries.get<Index>("held_out_rows"));
  race.is_cut_short = entries.get<Index>("is_cut_short") != 0;
  for (const StateDict& saved : entries.numbered("entrants")) {
    Entrant own{load_fields<Candidate>(saved), {}, saved.get<std::string>("refusal")};
    own.candidate.options = as_options(saved.part("options"));
    for (const StateDict& trial : saved.numbered("trials"))
      own.trials.push_back(load_fields<TrialResult>(trial));
    race.entrants_.push_back(std::move(own));
  }
  return race;
}

}  // namespace shardgp
