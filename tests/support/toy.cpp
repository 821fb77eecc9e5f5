#include "support/toy.hpp"

#include <numeric>
#include "methods/catalogue.hpp"
#include "support/gpu.hpp"

namespace shardgp::test {
namespace {

Support support_of(const Design& design) {
  return likelihood_kind(Expression::parse("", design.likelihood)).support;
}

Matrix random_table(const Design& design, Index count, Index features) {
  Matrix table(count, features + 2);
  table.leftCols(features) = normal_matrix(count, features, 1);
  const Eigen::ArrayXd y = table.leftCols(features).rowwise().sum().array().sin() +
                           0.3 * normal_matrix(count, 1, 2).array();
  auto target = table.col(features).array();
  switch (support_of(design)) {
    case Support::real:
      target = y;
      break;
    case Support::positive:
      target = y.exp();
      break;
    case Support::count:
      target = (3 * y.exp()).floor();
      break;
    case Support::unit_interval:
      target = 1 / (1 + y.exp());
      break;
    case Support::two_classes:
      target = (y > 0).cast<double>();
      break;
    case Support::classes:
      target = (y > -0.4).cast<double>() + (y > 0.4).cast<double>();
      break;
  }
  table.rightCols(1) = 0.05 + 0.2 * uniform_matrix(count, 1, 3).array();
  return table;
}

}  // namespace

OneChunk::OneChunk(const Matrix& table, double weight) {
  chunk.shape(table.cols(), table.rows());
  *chunk.cells = table.transpose();
  (*chunk.weight).setConstant(weight);
  std::iota(chunk.number.begin(), chunk.number.end(), 0);
}

Specification plain_specification(const Design& design, Index features) {
  Specification spec{
      {{}, Vector::Zero(features), Vector::Ones(features), Vector::Ones(features), {}, {}},
      {},
      design};
  for (Index c = 1; c <= features; ++c) spec.features.names.push_back(fmt::format("x{}", c));
  if (support_of(design) == Support::two_classes) spec.target.labels = {"0", "1"};
  if (support_of(design) == Support::classes) spec.target.labels = {"0", "1", "2"};
  spec.target.codes.resize(std::ssize(spec.target.labels));
  std::iota(spec.target.codes.begin(), spec.target.codes.end(), 0);
  return spec;
}

Toy::Toy(const Design& design, Index count, Index features, int threads)
    : table(random_table(design, count, features)),
      rows(table),
      gp(make_gp(plain_specification(design, features))),
      columns{features, features + 1},
      context{team, threads, 0} {
  const Index m = design.inducing;
  const bool exact = design.method == "exact";
  objective = exact ? make_exact(*gp, columns, context, rows.chunk) : request().make_objective();
  if (tests_gpu() && find_method(design.method).traits.runs_on_gpu)
    objective = as_objective(request());
  state = gp->start(gp->parameters().starting_values(), exact ? x() : normal_matrix(m, features, 4),
                    exact ? 0 : 1e-4);
  if (exact) state.q[0].factor = Matrix();
  const Index hyperparameters = gp->first().inducing.offset;
  state.theta.head(hyperparameters) += 0.2 * normal_matrix(hyperparameters, 1, 5);
  for (std::size_t k = 0; k < state.q.size() && !exact; ++k) {
    state.q[k].mean = 0.5 * normal_matrix(m, 1, 6 + k);
    state.q[k].factor.edit() =
        (0.5 * Matrix::Identity(m, m) + 0.3 / static_cast<double>(m) * normal_matrix(m, m, 16 + k))
            .triangularView<Eigen::Lower>();
  }
  for (const Prior& layer : gp->layers()) {
    for (Index k = layer.covariances(); k < layer.latents; ++k)
      state.q[layer.first_latent + k].factor = state.q[layer.first_latent].factor;
  }
}

EngineRequest Toy::request() const {
  const bool is_elbo = find_method(gp->spec().design.method).traits.takes_batches;
  return {is_elbo ? "elbo" : "collapsed", *gp, columns, context, [this, is_elbo] {
            return (is_elbo ? make_svgp : make_collapsed)(*gp, columns, context);
          }};
}

ObjectiveValue Toy::evaluate(ModelState& at, Derivatives derivatives, Precision precision) {
  ObjectiveValue out;
  objective->evaluate(at, rows, {7, derivatives, precision}, out);
  return out;
}

Matrix cross_matrix(const Gp& gp, const Vector& values, const Matrix& a, const Matrix& b) {
  Matrix k(a.rows(), b.rows());
  KernelScratch scratch;
  const Matrix x = b.transpose();
  gp.first().kernel->cross({values, a, x}, view(k), scratch);
  return k;
}

DenseProblem Toy::dense() const {
  const Vector values = gp->parameters().constrain(state.theta);
  const auto covariance = [&](const Matrix& points) {
    Matrix k = cross_matrix(*gp, values, points, points);
    Vector diagonal(points.rows());
    KernelScratch scratch;
    const Matrix transposed = points.transpose();
    gp->first().kernel->diagonal({values, points, transposed}, view(diagonal), scratch);
    k.diagonal() = diagonal;
    return k;
  };
  Tile tile;
  encode_tile(gp->spec(), columns, rows.chunk, 0, table.rows(), tile);
  const Matrix z = gp->first().z(values);
  DenseProblem dense{covariance(x()),      cross_matrix(*gp, values, z, x()),
                     covariance(z),        Vector::Zero(table.rows()),
                     Vector(table.rows()), gp->spec().design.pep_alpha};
  dense.kzz.diagonal().array() += state.jitter;
  gp->first().mean.add(values, *tile.x, view(dense.residual));
  dense.residual = *tile.y - dense.residual;
  for (Index i = 0; i < table.rows(); ++i) dense.noise[i] = gp->gaussian()->noise(values, tile, i);
  return dense;
}

Names kernels() {
  return {"rbf",
          "matern12",
          "matern32",
          "matern52",
          "rbf(ard=false)",
          "rq(alpha=0.7)",
          "periodic(period=[2.5,3])",
          "cosine(period=[5,9]) + white",
          "linear + white",
          "polynomial(degree=3)",
          "constant + matern32",
          "spectral-mixture(components=2)",
          "rbf(columns=[x2]) * periodic(columns=x1) + linear",
          "(matern52 + white + linear(columns=2)) * polynomial * rq"};
}

Names likelihoods() {
  return {"gaussian", "heteroscedastic", "student-t",         "bernoulli", "bernoulli(link=logit)",
          "softmax",  "poisson",         "negative-binomial", "gamma",     "beta"};
}

}  // namespace shardgp::test
