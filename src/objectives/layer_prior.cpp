#include "objectives/layer_prior.hpp"
#include "linalg/factorisations.hpp"

namespace shardgp {

bool LayerPrior::update(const Vector& values, const Vector& nugget, double& jitter) {
  const auto same = [](const Vector& a, const Vector& b) { return a.size() == b.size() && a == b; };
  const bool has_changed = jitter != jitter_ || !same(values, values_) || !same(nugget, nugget_);
  if (!Division(cores_, prior_.m).any(has_changed)) return true;
  values_ = values;
  nugget_ = nugget;
  jitter_.reset();
  is_packed_ = false;
  if (!covariance_.factorise(values, nugget, jitter, l_inverse_)) return false;
  invert_lower(l_inverse_, cores_);
  jitter_ = jitter;
  return true;
}

void LayerPrior::pack(Precision precision) {
  if (is_packed_ && packed_.precision == precision) return;
  packed_.set_left(lower(l_inverse_), precision, threads());
  is_packed_ = true;
}

}  // namespace shardgp
