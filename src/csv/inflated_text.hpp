#pragma once

#include "csv/text_bytes.hpp"

namespace shardgp {

/// Opens a gzip file, which may have several members. It is unpacked once without being stored, to
/// check it and to find places from which to resume. Throws if it is damaged or cut short, or if it
/// expands past the limit.
std::unique_ptr<TextBytes> open_inflated_text(const Path& path);

}  // namespace shardgp
