#pragma once

#include "files/file.hpp"

namespace shardgp {

/// Throws if `start`, the first bytes of a file, shows a format that cannot be read as a table. The
/// message names the format and says how to convert it.
void refuse_foreign_format(const Path& path, std::string_view start);

/// Throws if `start`, the first bytes of a file once it is unpacked and decoded, is not the UTF-8
/// text of a table.
void refuse_foreign_text(const Path& path, std::string_view start, bool was_compressed);

}  // namespace shardgp
