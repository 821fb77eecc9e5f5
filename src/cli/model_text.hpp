#pragma once

#include "core/json.hpp"

namespace shardgp {

/// Formats a model's JSON description as text that says what the model is and what it learned.
std::string model_text(const Json& model);

/// Formats the JSON from `survey_table` as text.
std::string table_text(const Json& table);

}  // namespace shardgp
