#include "search/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/sampler.hpp"
#include "methods/catalogue.hpp"
#include "search/handover.hpp"
#include "search/heavy_tails.hpp"
#include "search/starting_points.hpp"

namespace shardgp {
namespace {

constexpr Index screened_rows = 8192;
constexpr Index usual_pilot_rows = 256;
constexpr Index most_pilot_rows = 768;
constexpr Index most_features_without_search = 30;
constexpr Index first_steps = 10;    // for every starting point
constexpr Index further_steps = 40;  // for the best few
constexpr int most_additions = 3;    // rounds in which features are added to the best point

// One starting point, and later the point that it has led to.
struct Attempt {
  Index pilot = 0;  // 0 is the one without optional transforms
  Vector point;
  double score = 0;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("pilot", self.pilot);
    field("point", self.point);
  }
};

Chunk some_rows(Chunk rows, Index count, const KeyedRandom& random) {
  std::iota(rows.number.begin(), rows.number.end(), 0);
  keep_sample(rows, Sampler(rows.count(), count, random));
  std::iota(rows.number.begin(), rows.number.end(), 0);
  return rows;
}

bool has_role(const Parameters::Entry& entry, Parameters::Role role) { return entry.role == role; }

// Returns whether the user's choices refer to the inputs' own units, which a transform would
// change. That is so for a given lengthscale, a period, a linear mean and a kernel such as
// `linear`.
bool depends_on_input_units(const Gp& gp) {
  const auto depends = [](const Parameters::Entry& entry) {
    return has_role(entry, Parameters::Role::frequency) || entry.name == "mean.slope" ||
           (has_role(entry, Parameters::Role::lengthscale) && entry.is_given);
  };
  const std::string kernel = lowercase(gp.spec().design.kernel);
  return std::ranges::any_of(gp.parameters().entries(), depends) ||
         kernel.find("linear") != std::string::npos ||
         kernel.find("polynomial") != std::string::npos;
}

class StartSearch {
 public:
  explicit StartSearch(const StartRequest& request)
      : request_(request),
        optimizer_(request.optimizer),
        spec_(request.spec),
        team_(request.context.team) {}

  FoundStart run() {
    team_.each([&] {
      screened_ = some_rows(request_.sample, screened_rows, random(0));
      approximate_by_gaussian(spec_, screened_, request_.columns);
    });
    adopt(team_.from_leader([&] { return plan(); }));
    if (attempts_.size() < 2) return {features_[0]};
    climb(attempts_from(0), first_steps);
    climb(finalists(), further_steps);
    for (int round = 0; round < most_additions && add_features();) ++round;
    const StateDict found = team_.from_leader([&] { return conclude(); });
    return {load_fields<Features>(found.part("features")), found.part("values"),
            found.get<double>("noise_share")};
  }

 private:
  [[nodiscard]] KeyedRandom random(std::uint64_t use) const {
    return {request_.context.seed, Stream::search, use};
  }

  [[nodiscard]] std::unique_ptr<Pilot> make_pilot(const Features& features,
                                                  const Chunk& rows) const {
    return std::make_unique<Pilot>(Specification{features, spec_.target, spec_.design}, rows,
                                   request_.columns, optimizer_.fix, optimizer_.has_priors,
                                   request_.table_rows);
  }

  // Returns the forms of the inputs to compare. The first is used unless another is clearly better.
  [[nodiscard]] std::vector<Features> forms_of_inputs(const Gp& gp, bool searches) const {
    constexpr std::size_t most_tried_singly = 3;
    const std::string& choice = request_.options.input_transform;
    const bool is_standardised = spec_.features.spread.isOnes();
    if (choice == "none" ||
        (choice == "auto" && (!searches || !is_standardised || depends_on_input_units(gp))))
      return {spec_.features};
    std::vector<Index> heavy = heavy_tailed_features(screened_, spec_.features.scale.size());
    for (const Index c : spec_.features.sphere()) std::erase(heavy, c);
    const Features transformed = with_transforms(spec_.features, heavy, screened_);
    if (choice != "auto" || heavy.empty()) return {transformed};
    std::vector forms = {spec_.features, transformed};
    for (const Index c : heavy) {
      if (heavy.size() > 1 && heavy.size() <= most_tried_singly)
        forms.push_back(with_transforms(spec_.features, {c}, screened_));
    }
    return forms;
  }

  // A pilot needs several rows for each feature, and for each cycle of the target. The fainter the
  // cycle, the more it needs.
  [[nodiscard]] Index pilot_rows(const std::vector<Effect>& effects) const {
    const Effect fastest = std::ranges::max(effects, {}, &Effect::groups);
    const auto per_group = static_cast<Index>(std::clamp(4 / (fastest.share + 0.01), 8.0, 32.0));
    const Index wanted = std::max(per_group * fastest.groups, 3 * std::ssize(effects));
    return std::clamp(wanted, request_.table_rows > 15'000 ? 384 : usual_pilot_rows,
                      most_pilot_rows);
  }

  // Returns how many random starting points to add by default. They matter where the objective has
  // many maxima: with few rows, which also makes them cheap, or with a kernel of several parts.
  [[nodiscard]] static Index usual_random_points(const Pilot& pilot) {
    const auto is_free_part = [&](const Parameters::Entry& entry) {
      return pilot.may_move(entry) && !entry.features.empty();
    };
    const bool has_parts =
        std::ranges::count_if(pilot.gp().parameters().entries(), is_free_part) > 1;
    return has_parts || pilot.rows().count() <= usual_pilot_rows / 2 ? 8 : 0;
  }

  [[nodiscard]] bool is_worthwhile(const Pilot& pilot) const {
    const auto is_open = [&](const Parameters::Entry& entry) {
      return pilot.may_move(entry) && !entry.features.empty();
    };
    constexpr Index fewest_rows = 8;
    // A nearest-neighbour GP tunes its own start, on detail that a pilot's few rows cannot show.
    // It needs the search only for a kernel of the user's, or to pick among many features.
    if (find_method(spec_.design.method).traits.keeps_rows && request_.options.is_kernel_open &&
        spec_.features.scale.size() <= most_features_without_search)
      return false;
    const auto y = *pilot.rows().y;
    return request_.options.restarts.value_or(2) > 1 && spec_.design.layers <= 1 &&
           y.size() >= fewest_rows && y.maxCoeff() > y.minCoeff() &&
           std::ranges::any_of(pilot.gp().parameters().entries(), is_open);
  }

  // Decides what to try. Only rank 0 does so, because other processors might round differently.
  [[nodiscard]] StateDict plan() const {
    const auto first =
        make_pilot(spec_.features, some_rows(screened_, usual_pilot_rows, random(1)));
    const bool searches = is_worthwhile(*first);
    const std::vector<Features> forms = forms_of_inputs(first->gp(), searches);
    StateDict entries;
    for (std::size_t f = 0; f < forms.size(); ++f)
      entries.nest(fmt::format("features/{}", f), save_fields(forms[f]));
    if (!searches) return entries;

    Tile all;
    encode_tile(spec_, request_.columns, screened_, 0, screened_.count(), all);
    const std::vector<Effect> effects = screen_features(*all.x, *all.y - *all.offset, random(2));
    entries.set("rows", pilot_rows(effects));
    const Chunk rows = some_rows(screened_, pilot_rows(effects), random(1));
    Index count = 0;
    for (std::size_t f = 0; f < forms.size(); ++f) {
      const auto pilot = make_pilot(forms[f], rows);
      std::vector<Vector> points = planned_points(*pilot, effects);
      const Index planned = std::ssize(points);
      // A transform is tried from the first few points only.
      const Index wanted =
          f > 0 ? std::min<Index>(planned, f == 1 ? 2 : 1)
                : request_.options.restarts.value_or(planned + usual_random_points(*pilot));
      std::ranges::move(random_points(*pilot, effects, wanted - planned, random(3)),
                        std::back_inserter(points));
      for (Index k = 0; k < wanted; ++k)
        entries.nest(fmt::format("attempts/{}", count++),
                     save_fields(Attempt{static_cast<Index>(f), points[k]}));
    }
    return entries;
  }

  void add_attempts(const StateDict& plan) {
    for (const StateDict& attempt : plan.numbered("attempts"))
      attempts_.push_back(load_fields<Attempt>(attempt));
  }

  std::vector<Attempt*> attempts_from(std::size_t first) {
    std::vector<Attempt*> found;
    for (Attempt& attempt : std::span(attempts_).subspan(first)) found.push_back(&attempt);
    return found;
  }

  void adopt(const StateDict& plan) {
    for (const StateDict& form : plan.numbered("features"))
      features_.push_back(load_fields<Features>(form));
    add_attempts(plan);
    if (attempts_.empty()) return;
    team_.each([&] {
      rows_ = some_rows(screened_, plan.get<Index>("rows"), random(1));
      for (const Features& form : features_) pilots_.push_back(make_pilot(form, rows_));
    });
  }

  // Takes up to `steps` steps from each of the `chosen` points. They are dealt out to the ranks.
  void climb(const std::vector<Attempt*>& chosen, Index steps) {
    if (chosen.empty()) return;
    const Index size = chosen[0]->point.size();
    Matrix results = Matrix::Zero(size + 1, std::ssize(chosen));
    Index next = team_.rank();
    Index taken = 0;
    team_.work_through([&] {
      if (next >= results.cols()) return false;
      Pilot& pilot = *pilots_[chosen[next]->pilot];
      if (taken == 0) pilot.begin(chosen[next]->point);
      if (pilot.step() && ++taken < steps) return true;
      results.col(next) << pilot.point(), pilot.score();
      next += team_.size();
      taken = 0;
      return next < results.cols();
    });
    team_.sum(elements(results));
    for (Index k = 0; k < results.cols(); ++k) {
      chosen[k]->point = results.col(k).head(size);
      chosen[k]->score = results(size, k);
    }
  }

  // Returns the default, the best few others, and the best of each form of the inputs.
  std::vector<Attempt*> finalists() {
    std::vector<Attempt*> ranked = attempts_from(0);
    std::stable_sort(ranked.begin() + 1, ranked.end(),
                     [](const Attempt* a, const Attempt* b) { return a->score > b->score; });
    const std::size_t places = 2 + attempts_.size() / 5;
    std::vector<Attempt*> chosen;
    for (Attempt* attempt : ranked) {
      const auto is_rival = [&](const Attempt* other) {
        return other != ranked[0] && (other->pilot > 0) == (attempt->pilot > 0);
      };
      if (chosen.size() < places || std::ranges::none_of(chosen, is_rival))
        chosen.push_back(attempt);
    }
    return chosen;
  }

  // Returns the attempt with the best score, but favours the default start and untransformed
  // inputs. The margins are in nats. A smaller gain on the pilot's rows says little about the
  // table.
  [[nodiscard]] const Attempt& winner() const {
    const double margin = rows_.count() < request_.table_rows ? 3 : 1;
    const double transform_margin =
        2 + 0.5 * static_cast<double>(std::min<Index>(spec_.features.scale.size(), 20));
    const auto merit = [&](const Attempt& attempt) {
      if (&attempt == attempts_.data()) return attempt.score;
      return attempt.score - std::max(margin, attempt.pilot > 0 ? transform_margin : 0);
    };
    return *std::ranges::max_element(attempts_, {}, merit);
  }

  // Tries features that the winner ignores, but that its errors depend on. Returns whether that
  // gave a clearly better score.
  bool add_features() {
    const Attempt before = winner();
    if (!std::isfinite(before.score)) return false;
    const StateDict more = team_.from_leader([&] {
      Pilot& pilot = *pilots_[before.pilot];
      pilot.begin(before.point);
      StateDict entries;
      Index count = 0;
      for (const Vector& point : points_with_more_features(pilot))
        entries.nest(fmt::format("attempts/{}", count++),
                     save_fields(Attempt{before.pilot, point}));
      return entries;
    });
    const std::size_t first = attempts_.size();
    add_attempts(more);
    climb(attempts_from(first), further_steps);
    return winner().score > before.score + 3;
  }

  StateDict conclude() {
    const Attempt& best = winner();
    Pilot& pilot = *pilots_[best.pilot];
    pilot.begin(best.point);
    FoundStart found{features_[best.pilot]};
    if (std::isfinite(pilot.score())) {
      found.noise_share = pilot.gp().typical_noise(best.point) / spec_.target.variance;
      if (&best != attempts_.data() || !is_safe_from_defaults(pilot, request_))
        hand_over(pilot, request_, found);
    }
    StateDict entries;
    entries.nest("features", save_fields(found.features));
    entries.nest("values", found.values);
    entries.set("noise_share", found.noise_share);
    return entries;
  }

  const StartRequest& request_;
  const OptimizerOptions& optimizer_;
  Specification spec_;  // with Gaussian noise
  Team& team_;
  Chunk screened_;  // the rows in which effects and heavy tails are looked for
  Chunk rows_;      // the pilots' rows
  std::vector<Features> features_;
  std::vector<std::unique_ptr<Pilot>> pilots_;  // one for each of `features_`
  std::vector<Attempt> attempts_;               // the default start is first
};

}  // namespace

FoundStart search_for_start(const StartRequest& request) { return StartSearch(request).run(); }

}  // namespace shardgp
