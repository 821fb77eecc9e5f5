#pragma once

#include <memory>

#include "tables/source.hpp"

namespace shardgp {

/// Null if the file is not HDF5. Its vectors, its matrices' columns and its compound tables'
/// members, at any path, are the table's columns.
std::unique_ptr<Source> open_hdf5_table(const Path& path, const ReadOptions& reading);

}  // namespace shardgp
