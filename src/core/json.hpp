#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace shardgp {

using Json = nlohmann::ordered_json;

/// Returns `json` as indented text with a final newline. Numbers that are not finite become null.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace shardgp
