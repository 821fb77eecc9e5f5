#include "search/pilot.hpp"

#include <algorithm>
#include <cmath>

#include "predict/leave_one_out.hpp"

namespace shardgp {
namespace {

// The exact objective holds its own rows.
struct NoRows final : Rows {
  void rewind() override {}
  const Chunk* next() override { return nullptr; }
};

// Limits the values to a few robust standard deviations around their median.
Eigen::ArrayXd without_outliers(const Eigen::ArrayXd& y) {
  Eigen::ArrayXd sorted = y;
  std::ranges::sort(sorted);
  const double low = sorted[y.size() / 10];
  const double high = sorted[y.size() - 1 - y.size() / 10];
  return high > low ? y.max(2 * low - high).min(2 * high - low) : y;
}

// Returns 1 for the rows of the most common class, and −1 for the others.
Eigen::ArrayXd is_most_common(const Eigen::ArrayXd& y, const Vector& codes) {
  const double common =
      std::ranges::max(codes, {}, [&](double code) { return (y == code).count(); });
  return 2 * (y == common).cast<double>() - 1;
}

std::shared_ptr<const Gp> exact_gp(Specification spec, const Chunk& rows, TargetColumns columns,
                                   Tile& encoded) {
  spec.design.inducing = rows.count();
  spec.design.layers = 0;
  encode_tile(spec, columns, rows, 0, rows.count(), encoded);
  return std::make_shared<const Gp>(std::move(spec), Approximation{}, &encoded);
}

}  // namespace

void approximate_by_gaussian(Specification& spec, Chunk& rows, TargetColumns columns) {
  const Expression likelihood = Expression::parse("--likelihood", spec.design.likelihood);
  if (likelihood.name() == "gaussian") return;
  spec.design.likelihood = "gaussian";
  const Support support = likelihood_kind(likelihood).support;
  Eigen::ArrayXd y = (*rows.cells).row(columns.target);
  if (support == Support::real) {
    (*rows.cells).row(columns.target) = without_outliers(y);
    return;
  }
  if (support == Support::positive) y = y.log();
  if (support == Support::count) y = (y + 0.5).log();
  if (support == Support::unit_interval) y = (y / (1 - y)).log();
  if (support == Support::two_classes) y = 2 * (y == spec.target.codes[1]).cast<double>() - 1;
  if (support == Support::classes) y = is_most_common(y, spec.target.codes);
  (*rows.cells).row(columns.target) = y;
  spec.target.labels.clear();
  spec.design.mean = spec.design.mean == "zero" ? "constant" : spec.design.mean;
  if (columns.offset != TargetColumns::absent)
    y -= (*rows.cells).row(columns.offset).transpose().array();
  spec.target.level = y.mean();
  spec.target.variance = std::max((y - y.mean()).square().mean(), 1e-12);
}

Pilot::Pilot(Specification spec, const Chunk& rows, TargetColumns columns, const Names& fixed,
             bool has_priors, Index table_rows)
    : cells_(rows),
      columns_(columns),
      gp_(exact_gp(std::move(spec), rows, columns, rows_)),
      size_(gp_->inducing().offset),
      mask_(gp_->parameters().mask(fixed)),
      objective_(make_exact(*gp_, columns, {team_}, rows)) {
  gp_->inducing().of(mask_).setZero();
  for (const Parameters::Entry& entry : gp_->parameters().entries()) {
    if (entry.is_given) entry.slice.of(mask_).setZero();
  }
  const double share = static_cast<double>(rows.count()) / static_cast<double>(table_rows);
  if (has_priors) prior_ = Hyperprior(*gp_, mask_, (*rows_.weight).sum(), share);
  state_.theta =
      gp_->theta_for(gp_->parameters().starting_values(), Matrix((*rows_.x).transpose()));
  state_.q = {{Vector::Zero(rows.count()), {}}};
}

Ascent::Position Pilot::evaluate(const Vector& theta) {
  state_.theta.head(size_) = theta;
  state_.jitter = 0;
  NoRows none;
  ObjectiveValue found;
  objective_->evaluate(state_, none, {0, Derivatives::all}, found);
  if (!std::isfinite(found.value)) return {theta, NAN, {}};
  found.value -= prior_.penalty(state_.theta, &found.gradient);
  return {theta, found.value, found.gradient.cwiseProduct(mask_).head(size_)};
}

void Pilot::begin(const Vector& point) {
  Vector values = gp_->parameters().starting_values();
  values.head(size_) = point;
  constexpr double settled_gain = 0.05;  // nats
  ascent_.emplace([this](const Vector& theta) { return evaluate(theta); },
                  gp_->parameters().unconstrain(values).head(size_), settled_gain);
}

Vector Pilot::point() const {
  Vector theta = state_.theta;
  theta.head(size_) = ascent_->position().theta;
  return gp_->parameters().constrain(theta).head(size_);
}

Vector Pilot::errors() {
  evaluate(ascent_->position().theta);
  const Target& target = gp_->spec().target;
  const Matrix predicted = leave_one_out({gp_, state_})->predict(cells_, columns_, false).numbers;
  const Vector latent =
      (predicted.col(Predictions::latent_mean).array() - target.centre) / target.scale;
  return *rows_.y - latent;
}

Vector Pilot::shortest_lengthscales(const Vector& point) const {
  return gp_->shortest_lengthscales(point);
}

}  // namespace shardgp
