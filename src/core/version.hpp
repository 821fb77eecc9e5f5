#pragma once

namespace shardgp {

/// Such as "0.1.0".
const char* version();

}  // namespace shardgp
