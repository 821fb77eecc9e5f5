#pragma once

#include "engine/engine.hpp"
#include "linalg/cores.hpp"
#include "objectives/objective.hpp"

namespace shardgp {

/// Makes an engine that works in host memory, with any `Objective`.
std::unique_ptr<Engine> make_cpu_engine(std::unique_ptr<Objective> objective, ModelState start,
                                        const Cores& cores = Cores());

}  // namespace shardgp
