#pragma once

#include "core/json.hpp"

namespace shardgp {

/// What a model is and what it learned, for people to read, from its description.
std::string model_text(const Json& model);

/// The same for the survey of a table.
std::string table_text(const Json& table);

}  // namespace shardgp
