#include "objectives/sparse_layer.hpp"

namespace shardgp {

void SparseLayer::set_posterior(std::span<const WhitenedGaussian> q, const PassRequest& request) {
  const auto use = [&](PassMaker kind) {
    if (std::exchange(large_kind_, kind) != kind) large_pass_ = kind(prior_);
    pass_ = large_pass_.get();
    return pass_->prepare(q, request);
  };
  if (!request.variances) {
    pass_ = mean_pass_.get();
    pass_->prepare(q, request);
  } else if (!request.gradient) {
    use(make_variance_pass);
  } else {
    const bool may_narrow = q.size() == 1 && !request.grams && !request.unexplained;
    if (!may_narrow || !use(make_narrowed_gradient_pass)) use(make_gradient_pass);
  }
}

}  // namespace shardgp
