#pragma once

#include <memory>

#include "sources/source.hpp"

namespace shardgp {

/// Opens an HDF5 file as a table, or returns null if the file is not HDF5. The table's columns are
/// the file's vectors, the columns of its matrices and the members of its compound datasets, at any
/// path.
std::unique_ptr<Source> open_hdf5_table(const Path& path, const ReadOptions& reading);

}  // namespace shardgp
