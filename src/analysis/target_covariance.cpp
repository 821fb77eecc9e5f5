#include "analysis/target_covariance.hpp"

#include "linalg/blas.hpp"
#include "model/mixed_targets.hpp"

namespace shardgp {
namespace {

// Returns a target's mean noise variance over the rows, in the units of `latent_mean`.
double mean_noise(const FittedGp& fitted, const Predictor& predictor, const Chunk& rows,
                  TargetColumns columns) {
  const Gp& gp = *fitted.gp;
  if (gp.gaussian() == nullptr) {
    fail(Fault::options,
         "this model's observations are not its latent function plus Gaussian noise; ask for the "
         "latent covariance");
  }
  Tile tile;
  encode_tile(gp.spec(), columns, rows, 0, rows.count(), tile);
  const Vector values = gp.parameters().constrain(fitted.state.theta);
  const Vector noise = Vector::NullaryExpr(
      rows.count(), [&](Index i) { return gp.gaussian()->noise(values, tile, i); });
  return std::pow(gp.spec().target.scale, 2) *
         noise.cwiseProduct(predictor.noise_scales(rows)).mean();
}

}  // namespace

Matrix target_covariance(const LoadedModel& model, std::span<const std::size_t> targets,
                         const Chunk& rows, TargetColumns columns, bool with_noise) {
  const Index count = std::ssize(targets);
  Matrix result = Matrix::Zero(count, count);
  if (model.is_correlated()) {
    const auto moments = model.latent_functions->moments(rows, 1);
    Matrix latent =
        LatentMoments{moments->mean.topRows(1), moments->covariance.colwise().mean()}.covariance_at(
            0);
    if (model.basis && with_noise) latent.diagonal() += noise_of_scores(model);
    Matrix w(count, latent.cols());
    for (Index p = 0; p < count; ++p) {
      w.row(p) =
          model.spec(targets[p]).target.scale * mixing_weights(model.targets[targets[p]].fitted);
    }
    blas::gemm(1, Matrix(w.lazyProduct(latent)), blas::Op::plain, w, blas::Op::transposed, 0,
               view(result));
    blas::mirror_lower(view(result));
  }
  for (Index p = 0; p < count; ++p) {
    const Predictor& predictor = model.predictor(targets[p]);
    predictor.require_numbers("a covariance");
    result(p, p) =
        predictor.predict(rows, columns, false).numbers.col(Predictions::latent_variance).mean();
    if (with_noise)
      result(p, p) += mean_noise(model.targets[targets[p]].fitted, predictor, rows, columns);
  }
  return result;
}

}  // namespace shardgp
