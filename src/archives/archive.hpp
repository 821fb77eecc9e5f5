#pragma once

#include "archives/format.hpp"
#include "core/state_dict.hpp"
#include "files/file.hpp"

namespace shardgp {

/// A model or checkpoint file. It stores a `StateDict` as HDF5 datasets, with a checksum of their
/// contents.
struct Archive {
  std::string kind;              ///< "model" or "checkpoint"
  StateDict entries;             ///< in the current format
  int version = format_version;  ///< the format version in which the file was written
};

/// Writes an archive that replaces `path` atomically. If `keep_as` is given, the old file is kept
/// under that name.
void write_archive(const Path& path, const std::string& kind, const StateDict& entries,
                   const Path& keep_as = {}, const Format& format = current_format());

/// The error that `read_archive` throws for a corrupted file.
struct Damaged : Error {
  explicit Damaged(const std::string& message) : Error(Fault::data, message) {}
};

/// Returns whether a file is HDF5, and either is marked as a ShardGP archive or cannot be opened.
bool is_archive(const Path& path);

/// Reads those of the named entries that the archive has. It is quick, because it neither reads the
/// other entries nor verifies the checksum. It does not upgrade the entries, so use it only for
/// those that all format versions have. Returns nothing if `path` cannot be opened as an archive.
std::optional<StateDict> peek_archive(const Path& path, const Names& names = {});

/// Reads an archive, verifies its checksum and upgrades its entries to `format`. Throws if the file
/// has a newer format.
Archive read_archive(const Path& path, const Format& format = current_format());

std::string hdf5_version();

}  // namespace shardgp
