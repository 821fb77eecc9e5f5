#pragma once

#include "core/errors.hpp"
#include "files/file.hpp"

namespace shardgp {

/// Keeps other jobs out of a folder for as long as it lives, or until its process dies.
class FolderLock {
 public:
  /// Creates the folder if need be. Refuses one that another job holds, or that cannot be written
  /// to.
  FolderLock(const Path& folder, const Notify& warn);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  /// Removes the lock's file if it made that, and the folders that it made if they are still empty.
  ~FolderLock();

 private:
  std::vector<Path> created_;  // innermost first
  std::optional<File> file_;
};

}  // namespace shardgp
