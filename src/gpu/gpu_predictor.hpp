#pragma once

#include <mutex>

#include "engine/device.hpp"
#include "gpu/algebra.hpp"

namespace shardgp::gpu {

/// Makes a predictor that computes a sparse model's marginals on a device. Draws, covariances and
/// gradients come from `on_cpu`, which is called when they are first needed. All predictors of one
/// device share `turn`, which lets one thread at a time use it.
std::unique_ptr<Predictor> make_gpu_predictor(const Algebra& algebra,
                                              std::shared_ptr<std::mutex> turn,
                                              const FittedGp& fitted, PredictorMaker on_cpu);

}  // namespace shardgp::gpu
