#pragma once

#include "core/errors.hpp"
#include "files/file.hpp"

namespace shardgp {

/// Keeps other jobs out of a folder until the lock is destroyed or its process dies.
class FolderLock {
 public:
  static constexpr const char* file_name = ".lock";

  /// Creates the folder if necessary. Throws if another job has locked it, or if it cannot be
  /// written to.
  FolderLock(const Path& folder, const Notify& warn);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  /// Removes the lock file if this object created it, and any folders that it created if they are
  /// still empty.
  ~FolderLock();

 private:
  std::vector<Path> created_;  // innermost first
  std::optional<File> file_;
};

}  // namespace shardgp
