#include "methods/sparse.hpp"
#include "methods/catalogue.hpp"
#include "methods/inducing.hpp"
#include "objectives/conditioning.hpp"
#include "predict/posterior.hpp"
#include "trainers/jitter_floor.hpp"

namespace shardgp {
namespace {

constexpr double default_jitter = 1e-6;

bool has_inducing_points(const Specification& spec) {
  return find_method(spec.design.method).traits.has_inducing_points;
}

bool inherits_inducing(const StartRequest& request) {
  return request.earlier != nullptr && has_inducing_points(request.earlier->fitted.gp->spec());
}

// Returns the inducing inputs that come from `--init-from` or `--inducing-file`, and need no
// search.
Matrix known_inducing(const StartRequest& request) {
  if (!inherits_inducing(request)) {
    if (request.given_z.size() == 0) return {};
    Matrix encoded(request.given_z.cols(), request.given_z.rows());
    request.spec.features.encode(request.given_z.transpose(), view(encoded));
    return encoded.transpose();
  }
  const Matrix z = request.earlier->fitted.gp->first().z(request.earlier->values);
  if (request.options.inducing.value_or(z.rows()) < z.rows()) {
    fail(Fault::options, "--inducing is {}, but the model of --init-from has {}; it can only grow",
         request.options.inducing.value_or(0), z.rows());
  }
  return z;
}

std::unique_ptr<InducingSearch> make_search(const StartRequest& request, const Gp& gp,
                                            const Matrix& known, const Matrix& candidates) {
  const std::string& kind = request.options.inducing_init;
  if (kind == "greedy" || known.rows() > 0)
    return greedy_search(gp, starting_values(gp, request), known, candidates,
                         request.context.threads);
  const Features& features = gp.spec().features;
  return kmeans_search(candidates, gp.first().m,
                       features.resolution.size() > 0 ? features.resolution : features.spread,
                       kind == "kmeans" ? 10 : 0, request.context.threads);
}

ModelState starting_state(const StartRequest& request, const Gp& gp, const Matrix& z) {
  const std::optional<double>& jitter = request.options.jitter;
  const Vector start = starting_values(gp, request);
  ModelState state = gp.start(start, z, jitter.value_or(starting_jitter(gp, start)));
  if (!inherits_inducing(request)) return state;
  const auto& [from, earlier, rows] = request.earlier->fitted;
  if (from->layers().size() != gp.layers().size() || from->last().d != gp.last().d) return state;

  // The Cholesky factor of the old points is the top left corner of the new factor. So the whitened
  // q carries over unchanged, with the prior for the new points.
  const Index old = from->first().m;
  Vector values = gp.parameters().constrain(state.theta);
  for (std::size_t l = 0; l < gp.layers().size(); ++l)
    gp.layers()[l].z(values).topRows(old) = from->layers()[l].z(request.earlier->values);
  state.theta = gp.parameters().unconstrain(values);
  state.jitter = jitter.value_or(earlier.jitter);
  for (std::size_t k = 0; k < state.q.size(); ++k) {
    state.q[k].mean.head(old) = earlier.q[k].mean;
    state.q[k].factor.edit().topLeftCorner(old, old) = *earlier.q[k].factor;
  }
  return state;
}

}  // namespace

double starting_jitter(const Gp& gp, const Vector& values) {
  if (gp.gaussian() == nullptr || gp.is_deep()) return default_jitter;
  double jitter = default_jitter;
  const double noise = gp.typical_noise(values);
  while (jitter > noise / 1000 && JitterFloor().allows_fall_from(jitter)) jitter /= 10;
  return jitter;
}

Index SparseMethod::planned_inducing(const ModelOptions& options, const SavedModel* earlier,
                                     Index rows) const {
  const StartOptions& start = options.start;
  if (!start.inducing_file.empty()) return start.inducing.value_or(1);
  const bool inherits = earlier != nullptr && has_inducing_points(earlier->spec());
  const Index known = inherits ? earlier->spec().design.inducing : 0;
  return std::min(start.inducing.value_or(inherits ? known : default_inducing(options.design)),
                  known + rows);
}

Index SparseMethod::sample_size(const ModelOptions& options, const Shard& shard) const {
  const Index affordable = std::min<Index>(20'000, (Index{1} << 21) / shard.width());
  return std::max(affordable,
                  4 * options.start.inducing.value_or(default_inducing(options.design)));
}

FittedGp SparseMethod::start(const StartRequest& request) const {
  Specification spec = request.spec;
  const Matrix known = known_inducing(request);
  const Index wanted = request.options.inducing.value_or(
      known.rows() > 0 ? known.rows() : default_inducing(spec.design));
  Tile sample;
  encode_tile(spec, request.columns, request.sample, 0, request.sample.count(), sample);
  const Matrix candidates = wanted > known.rows()
                                ? distinct_candidates(*sample.x, known, request.context.seed)
                                : Matrix();
  const Index m = spec.design.inducing = std::min(wanted, known.rows() + candidates.cols());
  const auto gp = make_gp(spec, &sample);

  // The search runs on rank 0 in short steps, so that a stop request can interrupt it.
  Team& team = request.context.team;
  std::unique_ptr<InducingSearch> search;
  team.work_through([&] {
    if (!team.leads() || m == known.rows()) return false;
    if (!search) search = make_search(request, *gp, known, candidates);
    return search->advance();
  });
  const StateDict entries = team.from_leader([&] {
    return FittedGp{gp, starting_state(request, *gp, search ? search->result() : known)}.save();
  });
  if (m < wanted) {
    request.notice(fmt::format(
        "Using {} inducing points, not {}: there are no more distinct rows{}.", m, wanted,
        request.sample.count() < request.table_rows ? " in a sample of the table" : ""));
  }
  return FittedGp::load(entries, make_gp);
}

std::unique_ptr<Predictor> SparseMethod::make_predictor(FittedGp fitted, const Cores& cores) const {
  return std::make_unique<Posterior>(std::move(fitted), cores);
}

ConditionedGp SparseMethod::condition(const ConditioningRequest& request) const {
  ConditionedGp result{request.fitted};
  AllRows rows(request.rows);
  result.log_density = condition_q(*make_svgp(*result.fitted.gp, request.columns, request.context),
                                   rows, result.fitted.state, request.context);
  return result;
}

std::string SparseMethod::title(const Design& design) const {
  return fmt::format("a sparse GP ({}) with {} inducing points", traits.name, design.inducing);
}

Bounds SparseMethod::add_bounds(const TargetProblem& problem, const ModelState& state,
                                Findings& findings) const {
  AllRows rows(problem.shard);
  Bounds bounds =
      problem.device.bounds(objective(problem), state, rows,
                            problem.mean_weight * static_cast<double>(problem.shard.table_rows()));
  findings.insert({{"lower_bound", bounds.lower + problem.log_jacobian},
                   {"upper_bound", bounds.upper + problem.log_jacobian},
                   {"unexplained_share", bounds.unexplained_share},
                   {"unexplained_to_noise", bounds.unexplained_to_noise}});
  return bounds;
}

}  // namespace shardgp
