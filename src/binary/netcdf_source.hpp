#pragma once

#include <memory>

#include "sources/source.hpp"

namespace shardgp {

/// Opens a classic NetCDF or NetCDF-4 file as a table, or returns null if the file is neither.
std::unique_ptr<Source> open_netcdf_table(const Path& path, const ReadOptions& reading);

}  // namespace shardgp
