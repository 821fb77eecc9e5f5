#pragma once

#include "archives/format.hpp"
#include "core/state_dict.hpp"
#include "files/file.hpp"

namespace shardgp {

/// A model or checkpoint file: `StateDict` as HDF5 datasets, with a checksum of their content.
struct Archive {
  std::string kind;              ///< "model" or "checkpoint"
  StateDict entries;             ///< in the current format
  int version = format_version;  ///< of the format in which the file was written
};

/// Replaces `path` atomically. The file that it replaces lives on as `keep_as`, if that is given.
void write_archive(const Path& path, const std::string& kind, const StateDict& entries,
                   const Path& keep_as = {}, const Format& format = current_format());

/// What `read_archive` throws for a file that is not as it was written.
struct Damaged : Error {
  explicit Damaged(const std::string& message) : Error(Fault::data, message) {}
};

/// Whether a file is HDF5, and either says that it is one of ours or cannot be opened.
bool is_archive(const Path& path);

/// Those of the named entries that an archive has. It is quick, because it does not read the rest
/// to verify the checksum. It makes no upgrade, so use it only for entries that all versions have.
/// Empty if `path` is no archive that can be opened.
std::optional<StateDict> peek_archive(const Path& path, const Names& names = {});

/// Verifies the checksum, and upgrades the entries to `format`. Refuses a newer format.
Archive read_archive(const Path& path, const Format& format = current_format());

std::string hdf5_version();

}  // namespace shardgp
