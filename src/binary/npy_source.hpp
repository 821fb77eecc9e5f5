#pragma once

#include <memory>

#include "sources/source.hpp"

namespace shardgp {

/// Opens a NumPy .npy file as a table, or returns null if the file is of another kind.
std::unique_ptr<Source> open_npy_table(const Path& path, const ReadOptions& reading);

}  // namespace shardgp
