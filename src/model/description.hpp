#pragma once

#include <nlohmann/json.hpp>

#include "model/saved_model.hpp"

namespace shardgp {

using Json = nlohmann::ordered_json;

/// A model in the data's units, as `inspect` and `summary.json` show it.
Json describe(const SavedModel& model);

/// Indented, with a final newline. Numbers that are not finite become null.
std::string json_text(const Json& json);

}  // namespace shardgp
