#include "predict/mixture.hpp"

#include "likelihoods/scalar.hpp"

namespace shardgp {
namespace {

Predictive in_data_units(const Predictive& p, const Target& target) {
  const auto restore = [&](double y) { return target.centre + target.scale * y; };
  const double variance = target.scale * target.scale * p.variance;
  if (!target.log) return {restore(p.mean), variance, restore(p.lower), restore(p.upper)};
  const double mean = std::exp(restore(p.mean) + variance / 2);  // the log-normal mean
  return {mean, mean * mean * std::expm1(variance), std::exp(restore(p.lower)),
          std::exp(restore(p.upper))};
}

// Returns the mean and variance of an equally weighted mixture. `part(c)` gives those of component
// c.
std::pair<double, double> pool(Index count, const auto& part) {
  if (count == 1) return part(0);
  double mean = 0;
  double variance = 0;
  for (Index c = 0; c < count; ++c) mean += part(c).first / static_cast<double>(count);
  for (Index c = 0; c < count; ++c)
    variance += part(c).second + special::square(part(c).first - mean);
  return {mean, variance / static_cast<double>(count)};
}

}  // namespace

std::vector<Predictive> PredictiveMixture::observations(bool intervals) const {
  const Index t = tile_.count();
  std::vector<Predictive> all(parts_.size() * t);
  for (std::size_t c = 0; c < parts_.size(); ++c)
    regression().predict(values_, tile_, parts_[c], intervals, std::span(all).subspan(c * t, t));
  for (Predictive& one : all) one = in_data_units(one, target_);
  return all;
}

void PredictiveMixture::describe(bool intervals, Eigen::Ref<Matrix> out) const {
  const Index t = tile_.count();
  const Index count = std::ssize(parts_);
  if (is_categorical(gp_.support())) {
    Matrix probabilities(t, out.cols());
    out.setZero();
    for (const Marginals& q : parts_) {
      static_cast<const Classification&>(gp_.likelihood()).probabilities(q, view(probabilities));
      out += weight() * probabilities;
    }
    return;
  }
  const std::vector<Predictive> all = observations(intervals && count == 1);
  for (Index i = 0; i < t; ++i) {
    const auto [y, y_variance] = pool(
        count, [&](Index c) { return std::pair(all[c * t + i].mean, all[c * t + i].variance); });
    const auto [f, f_variance] =
        pool(count, [&](Index c) { return std::pair(parts_[c].mean(i), parts_[c].variance(i)); });
    out.row(i) << y, y_variance, all[i].lower, all[i].upper, target_.centre + target_.scale * f,
        target_.scale * target_.scale * f_variance;
    if (count == 1 || !intervals) continue;
    const Support support = target_.log ? Support::positive : gp_.support();
    const auto below = [&](double at) { return cdf(i, at); };
    out(i, lower) = scalar::quantile(below, 0.025, support, {y, y_variance});
    out(i, upper) = scalar::quantile(below, 0.975, support, {y, y_variance});
  }
}

void PredictiveMixture::log_density(View out) const {
  Matrix each(tile_.count(), std::ssize(parts_));
  for (Index c = 0; c < each.cols(); ++c)
    gp_.likelihood().log_predictive(values_, tile_, parts_[c], columns(view(each), c, 1));
  for (Index i = 0; i < each.rows(); ++i) {
    const double top = each.row(i).maxCoeff();
    const bool mixes = each.cols() > 1 && std::isfinite(top);
    out(i) = top + (mixes ? std::log((each.row(i).array() - top).exp().mean()) : 0);
  }
  out.array() -= std::log(target_.scale);
  if (target_.log) out.array() -= target_.centre + target_.scale * (*tile_.y).array();
}

double PredictiveMixture::cdf(Index i, double y) const {
  if (target_.log && y <= 0) return 0;
  const double encoded = target_.encode(y);
  double sum = 0;
  for (const Marginals& q : parts_) sum += regression().cdf(values_, tile_, q, i, encoded);
  return weight() * sum;
}

Matrix PredictiveMixture::cdfs(const Matrix& points) const {
  return Matrix::NullaryExpr(points.rows(), points.cols(),
                             [&](Index i, Index j) { return cdf(i, points(i, j)); });
}

std::array<std::vector<Marginals>, 2> PredictiveMixture::slopes() const {
  const Index t = tile_.count();
  const std::vector<Predictive> all = observations(false);
  Matrix pooled(t, Index{column_count});
  describe(false, pooled);
  const double s = target_.scale;
  std::array<std::vector<Marginals>, 2> result;
  for (std::size_t c = 0; c < parts_.size(); ++c) {
    Marginals& of_mean = result[0].emplace_back();
    Marginals& of_variance = result[1].emplace_back();
    of_mean.clear(t, gp_.last().latents);
    of_variance.clear(t, gp_.last().latents);
    regression().predict_slopes(values_, parts_[c], of_mean, of_variance);
    for (Index i = 0; i < t; ++i) {
      // The chain rule leads from the likelihood's mean and variance to those in the data's units,
      // and from there to the mixture's.
      const auto [y, y_variance, low, high] = all[c * t + i];
      Eigen::Matrix2d chain{{s, 0}, {0, s * s}};
      if (target_.log)
        chain << s * y, s * s * y / 2, 2 * s * y_variance, s * s * (2 * y_variance + y * y);
      chain.row(1) += 2 * (y - pooled(i, mean)) * chain.row(0);
      chain *= weight();
      for (Buffer Marginals::*by : {&Marginals::mean, &Marginals::variance}) {
        for (Index k = 0; k < gp_.last().latents; ++k) {
          const Eigen::Vector2d turned =
              chain * Eigen::Vector2d((of_mean.*by)(i, k), (of_variance.*by)(i, k));
          (of_mean.*by)(i, k) = turned[0];
          (of_variance.*by)(i, k) = turned[1];
        }
      }
    }
  }
  return result;
}

}  // namespace shardgp
