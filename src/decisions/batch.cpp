#include "decisions/batch.hpp"

#include <numeric>

#include "analysis/tasks.hpp"
#include "decisions/known_rows.hpp"
#include "decisions/shortlist.hpp"

namespace shardgp {
namespace {

constexpr double near_share = 0.01;        // of the pool's extent along each feature
constexpr double negligible_noise = 0.01;  // as a share of the target's variance

// Returns rows (features × count) in units of each feature's standard deviation.
Matrix standardised(const Features& features, const Chunk& rows) {
  Matrix points(features.scale.size(), rows.count());
  features.encode(*rows.cells, view(points));
  return features.spread.cwiseInverse().asDiagonal() * points;
}

// Decides which rows of the pool may still be picked, and which only for want of others.
class Eligibility {
 public:
  Eligibility(const LoadedModel& model, const Acquisition& acquisition)
      : model_(model),
        acquisition_(acquisition),
        points_(standardised(features(), acquisition.pool)),
        known_(standardised(features(), known_rows(model, acquisition.terms[0].target))),
        near_(near_share * (points_.rowwise().maxCoeff() - points_.rowwise().minCoeff())),
        ranks_(points_.cols(), Rank::fresh),
        is_checked_(points_.cols()) {}

  // Returns the position of the best row, or −1 if none is left.
  Index take_best(const Vector& scores) {
    while (true) {
      Index best = 0;
      for (Index i = 1; i < scores.size(); ++i) {
        if (std::tie(ranks_[i], scores[best]) < std::tie(ranks_[best], scores[i])) best = i;
      }
      if (ranks_[best] == Rank::barred) return -1;
      if (is_checked_[best]) return take(best);
      is_checked_[best] = true;
      ranks_[best] = std::max(ranks_[best], rank_among_known(best));
    }
  }

 private:
  enum class Rank { fresh, near_the_batch, repeat, barred };

  [[nodiscard]] const Features& features() const {
    return model_.spec(acquisition_.terms[0].target).features;
  }

  Index take(Index row) {
    for (Index i = 0; i < points_.cols(); ++i) {
      const auto distance = (points_.col(i) - points_.col(row)).array().abs();
      if ((distance <= near_.array()).all()) ranks_[i] = std::max(ranks_[i], Rank::near_the_batch);
      if ((distance <= acquisition_.same_distance).all()) ranks_[i] = Rank::barred;
    }
    return row;
  }

  [[nodiscard]] Rank rank_among_known(Index row) const {
    bool is_known = false;
    for (Index j = 0; j < known_.cols() && !is_known; ++j) {
      is_known =
          ((known_.col(j) - points_.col(row)).array().abs() <= acquisition_.same_distance).all();
    }
    if (!is_known) return Rank::fresh;
    const Chunk alone = rows_of(acquisition_.pool, {row});
    Rank rank = Rank::barred;
    for (const AcquisitionTerm& term : acquisition_.terms) {
      const FittedGp& fitted = model_.targets[term.target].fitted;
      const Target& target = fitted.gp->spec().target;
      const Link link(fitted);
      const Predictions found = model_.predictor(term.target).predict(alone, {}, false);
      const double noise = link.noise(found)[0];
      // Where a target was observed, its variance is below that of the noise and the jitter.
      const double observed = 2 * (noise + fitted.state.jitter * target.scale * target.scale);
      if (target.rows < model_.rows && found.numbers(0, Predictions::latent_variance) > observed)
        return Rank::fresh;
      if (noise > negligible_noise * link.spread() * link.spread()) rank = Rank::repeat;
    }
    return rank;
  }

  const LoadedModel& model_;
  const Acquisition& acquisition_;
  Matrix points_;
  Matrix known_;
  Vector near_;
  std::vector<Rank> ranks_;
  std::vector<bool> is_checked_;  // whether a row has been compared with the known ones
};

}  // namespace

PoolPosterior::PoolPosterior(const Predictor& predictor, const Link& link, const Chunk& pool)
    : predictor_(predictor),
      pool_(pool),
      before_(predictor.predict(pool, {}, false)),
      noise_(link.noise(before_)) {}

LatentMarginals PoolPosterior::marginals() const {
  if (covariance_.size() == 0) return LatentMarginals(before_);
  // What is left of a variance after a subtraction is only known to within its rounding.
  const auto first = before_.numbers.col(Predictions::latent_variance);
  return {before_.numbers.col(Predictions::latent_mean),
          covariance_.diagonal().cwiseMax(1e-12 * first)};
}

const Matrix& PoolPosterior::covariance() {
  if (covariance_.size() == 0) covariance_ = predictor_.covariance(pool_);
  return covariance_;
}

// Rounding may have left the matrix indefinite, so no row may lose more than its variance.
void PoolPosterior::observe(Index row, double noise) {
  const double variance = covariance()(row, row) + noise;
  if (!(variance > 0)) return;
  const Vector most = covariance_.diagonal().cwiseMax(0).cwiseSqrt();
  const Vector gain = (covariance_.col(row) / std::sqrt(variance)).cwiseMin(most).cwiseMax(-most);
  for (Index j = 0; j < gain.size(); ++j) covariance_.col(j) -= gain[j] * gain;
}

Chunk pick_batch(const LoadedModel& model, const Acquisition& acquisition, Index count,
                 const Context& context, const Notify& progress) {
  Team& team = context.team;
  const Chunk& pool = acquisition.pool;
  std::vector<Index> picked;
  // Each term always goes to the same rank, which alone holds its posterior.
  std::vector<std::unique_ptr<PoolPosterior>> posteriors(acquisition.terms.size());
  const auto score = [&](Index k, View out) {
    const AcquisitionTerm& term = acquisition.terms[k];
    std::unique_ptr<PoolPosterior>& own = posteriors[k];
    if (picked.empty()) {
      own = std::make_unique<PoolPosterior>(model.predictor(term.target),
                                            Link(model.targets[term.target].fitted), pool);
    } else {
      own->observe(picked.back(), term.ignores_noise ? 0 : own->noise()[picked.back()]);
    }
    out = term.score(*own, picked);
  };
  std::unique_ptr<Eligibility> eligibility;
  team.leader([&] { eligibility = std::make_unique<Eligibility>(model, acquisition); });
  ProgressLines lines("Choosing the runs", team, progress);
  while (std::ssize(picked) < count) {
    if (team.stopping()) throw Stopped();
    const Vector scores =
        share_tasks(std::ssize(posteriors), pool.count(), context, score, [](Index) {})
            .rowwise()
            .sum();
    Index best = 0;
    team.leader(
        [&] { best = eligibility->take_best(scores.array().isNaN().select(-INFINITY, scores)); });
    best = team.total(best);
    if (best < 0) break;
    picked.push_back(best);
    lines.reach(std::ssize(picked), count);
  }
  return rows_of(pool, picked);
}

}  // namespace shardgp
