#pragma once

#include "files/file.hpp"

namespace shardgp {

/// Throws if `start`, the first bytes of a file, shows a format that cannot be read as a table. The
/// message names the format and says how to convert it.
void refuse_foreign_format(const Path& path, std::string_view start);

}  // namespace shardgp
