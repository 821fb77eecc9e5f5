#include "objectives/layer_prior.hpp"
#include "linalg/products.hpp"

namespace shardgp {

bool LayerPrior::update(const Vector& values, const Vector& nugget, double& jitter) {
  const auto same = [](const Vector& a, const Vector& b) { return a.size() == b.size() && a == b; };
  if (jitter == jitter_ && same(values, values_) && same(nugget, nugget_)) return true;
  values_ = values;
  nugget_ = nugget;
  jitter_.reset();
  is_packed_ = false;
  if (!covariance_.factorise(values, nugget, jitter, l_inverse_)) return false;
  jitter_ = jitter;
  invert_lower(l_inverse_);
  return true;
}

void LayerPrior::pack(Precision precision) {
  if (is_packed_ && packed_.precision == precision) return;
  packed_.set_left(lower(l_inverse_), precision);
  is_packed_ = true;
}

}  // namespace shardgp
