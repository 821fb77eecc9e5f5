#include "core/bytes.hpp"

#include <xxhash.h>

namespace shardgp {

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) {
  return XXH64(bytes.data(), bytes.size(), seed);
}

}  // namespace shardgp
