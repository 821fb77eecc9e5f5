#pragma once

namespace shardgp {

/// Returns ShardGP's version, such as "0.1.0".
const char* version();

}  // namespace shardgp
