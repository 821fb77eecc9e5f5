#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/matrix.hpp"

namespace shardgp {

using Path = std::filesystem::path;

/// Throws the error for a failed write to `path`, with the cause that `errno` holds.
[[noreturn]] void fail_to_write(const Path& path);

/// An open file. Every failure throws an `Error` that names the file.
class File {
 public:
  /// Throws for a folder or a pipe, since tables are read more than once and by several ranks.
  static File for_reading(const Path& path);
  static File for_writing(const Path& path);
  static File for_appending(const Path& path);
  /// Creates an unnamed file in `folder`, which disappears when the process ends, even in a crash.
  static File scratch(const Path& folder);
  /// Waits until a folder's directory entries are on the disk.
  static void sync_folder(const Path& path);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  [[nodiscard]] Index size() const;
  /// Fills `out` from byte `offset` on, unless the file ends first. Returns the number of bytes
  /// read.
  [[nodiscard]] Index read_at(Index offset, std::span<char> out) const;
  /// Returns up to `most` bytes from the start of the file.
  [[nodiscard]] std::string head(Index most) const;
  void write(std::string_view bytes) const;
  /// Waits until the contents are on the disk.
  void sync() const;

  /// Tries to take a lock that lasts until this file is closed or the process dies. Returns false
  /// if another process holds the lock, and nothing if the file system does not support locks.
  [[nodiscard]] std::optional<bool> try_lock() const;
  /// Whether the path by which this file was opened no longer leads to it.
  [[nodiscard]] bool was_removed() const;

 private:
  File(Path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  static File opened_to_write(const Path& path, int flags, const Path& known_as);

  friend class Replacement;

  Path path_;
  int descriptor_;
};

/// Whether `path` is one of the process's own streams, such as /dev/stdout.
bool is_stream(const Path& path);

/// These two functions also return false if the answer cannot be determined.
bool is_there(const Path& path);
bool is_same_file(const Path& a, const Path& b);

/// Creates a folder and its parents, unless they exist.
void create_folder(const Path& path);
/// Removes a file, if it exists.
void remove_file(const Path& path);
/// Renames a file, and atomically replaces any file at `to`.
void move_file(const Path& from, const Path& to);

}  // namespace shardgp
