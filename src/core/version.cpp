#include "core/version.hpp"

namespace shardgp {

const char* version() { return SHARDGP_VERSION; }

}  // namespace shardgp
