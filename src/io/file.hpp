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

/// An open file, whose every failure is an `Error` that names it.
class File {
 public:
  /// Refuses folders and pipes, since tables are read more than once and by several ranks.
  static File for_reading(const Path& path);
  static File for_writing(const Path& path);
  static File for_appending(const Path& path);
  /// A file in `folder` without a name, which vanishes with the process however that ends.
  static File scratch(const Path& folder);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  [[nodiscard]] Index size() const;
  /// Fills `out`, unless the file ends first. Returns the number of bytes.
  [[nodiscard]] Index read_at(Index offset, std::span<char> out) const;
  /// Up to `most` bytes from the start.
  [[nodiscard]] std::string head(Index most) const;
  void write(std::string_view bytes) const;
  /// Waits until the contents are on the disk.
  void sync() const;

  /// Takes a lock that lasts until this file is closed or the process dies. False if another
  /// process holds it; empty if the file system has no locks.
  [[nodiscard]] std::optional<bool> try_lock() const;

 private:
  File(Path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  static File opened_to_write(const Path& path, int flags);

  friend class Replacement;

  Path path_;
  int descriptor_;
};

/// Replaces a file all at once: write to `draft()`, then `commit`. Until then, and after any
/// failure, the old file is whole.
class Replacement {
 public:
  explicit Replacement(const Path& path);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  [[nodiscard]] const Path& draft() const { return draft_; }
  /// The file that is replaced lives on as `keep_as`, if that is given.
  void commit(const Path& keep_as = {});

 private:
  Path path_;
  Path draft_;
};

/// Whether `path` is one of the process's own streams, such as /dev/stdout.
bool is_stream(const Path& path);

void replace_text(const Path& path, std::string_view text);

}  // namespace shardgp
