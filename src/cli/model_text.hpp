#pragma once

#include "io/model_file.hpp"

namespace shardgp {

/// What a model is and what it learned, for people to read.
std::string model_text(const SavedModel& model);

}  // namespace shardgp
