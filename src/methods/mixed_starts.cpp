#include "methods/mixed_starts.hpp"

#include "objectives/hyperprior.hpp"
#include "optim/ascent.hpp"

namespace shardgp {
namespace {

constexpr int most_climbing_steps = 25;
constexpr double small_gain = 0.05;  // nats

Vector with_default_kernels(const FittedGp& start) {
  const Parameters& parameters = start.gp->parameters();
  const Vector defaults = parameters.unconstrain(parameters.starting_values());
  Vector theta = start.state.theta;
  for (const Parameters::Entry& entry : parameters.entries()) {
    if (entry.name.starts_with("kernel") || entry.name.starts_with("likelihood"))
      entry.slice.of(theta) = entry.slice.of(defaults);
  }
  return theta;
}

// The objective of an exact mix, on this rank alone.
class MixedPilot {
 public:
  MixedPilot(const FittedGp& start, const StartRequest& request)
      : start_(start),
        rows_(request.sample),
        objective_(make_mixed(*start.gp, request.columns, {team_}, true)),
        mask_(start.gp->parameters().mask({"inducing"})) {
    (*rows_.chunk.weight).setOnes();
    if (request.optimizer.has_priors)
      prior_ = Hyperprior(*start.gp, mask_, static_cast<double>(request.table_rows));
  }

  Ascent::Position evaluate(const Vector& theta) {
    ModelState state = start_.state;
    state.theta = theta;
    ObjectiveValue found;
    objective_->evaluate(state, rows_, {0, Derivatives::all}, found);
    if (!std::isfinite(found.value)) return {theta, NAN, {}};
    found.value -= prior_.penalty(theta, &found.gradient);
    return {theta, found.value, found.gradient.cwiseProduct(mask_)};
  }

 private:
  Reducer alone_;
  Team team_{alone_};
  const FittedGp& start_;
  ChunkRows rows_;
  std::unique_ptr<Objective> objective_;
  Vector mask_;
  Hyperprior prior_;
};

}  // namespace

Vector better_of_two_starts(const FittedGp& start, const StartRequest& request) {
  Team& team = request.context.team;
  const std::array thetas = {start.state.theta, with_default_kernels(start)};
  const Index size = thetas[0].size();
  Matrix results = Matrix::Zero(size + 1, 2);  // each θ, and its score
  MixedPilot pilot(start, request);
  std::unique_ptr<Ascent> ascent;
  int own = team.rank();
  int steps = 0;
  team.work_through([&] {
    if (own >= 2) return false;
    if (!ascent) {
      ascent = std::make_unique<Ascent>([&](const Vector& theta) { return pilot.evaluate(theta); },
                                        thetas[own], small_gain);
    }
    if (ascent->step() && ++steps < most_climbing_steps) return true;
    results.col(own) << ascent->position().theta, ascent->position().score;
    ascent.reset();
    steps = 0;
    return (own += team.size()) < 2;
  });
  team.sum(elements(results));
  return results.col(results(size, 1) > results(size, 0) ? 1 : 0).head(size);
}

}  // namespace shardgp
