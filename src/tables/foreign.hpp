#pragma once

#include "files/file.hpp"

namespace shardgp {

/// Refuses a file that starts like a format that is no table of ours, naming that format and how
/// to export from it.
void refuse_foreign_format(const Path& path, std::string_view start);

}  // namespace shardgp
