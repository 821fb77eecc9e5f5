#pragma once

#include "files/file.hpp"

namespace shardgp::nc {

/// Returns whether a file has the signature of one of the classic formats: CDF-1, CDF-2 or CDF-5.
bool is_classic(const Path& path);

/// Throws if a classic file is shorter than its header says. libnetcdf would read zeros in place of
/// the missing part, and it does not tell where in the file a variable lies.
void require_whole(const Path& path);

}  // namespace shardgp::nc
