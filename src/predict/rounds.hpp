#pragma once

#include "predict/predictor.hpp"

namespace shardgp {

using Predictors = std::vector<std::shared_ptr<const MarginalPredictor>>;

/// Calls `visit` on each chunk that `next` returns, until that is null. During the visit the
/// `predictors` are ready for the chunk's rows. Each rank has chunks of its own. Collective.
void for_each_to_predict(const Predictors& predictors, const Context& context,
                         const std::function<const Chunk*()>& next,
                         const std::function<void(const Chunk&)>& visit);

/// The same, for all of `rows`.
void for_each_to_predict(const Predictors& predictors, const Context& context, Rows& rows,
                         const std::function<void(const Chunk&)>& visit);

}  // namespace shardgp
