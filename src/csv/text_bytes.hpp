#pragma once

#include <memory>

#include "files/file.hpp"

namespace shardgp {

/// The text of a file as UTF-8, which can be read from any byte. The file itself may be compressed,
/// or in another encoding.
class TextBytes {
 public:
  /// Opens a file, and throws if it is not text. An empty `encoding` means UTF-8.
  static std::unique_ptr<TextBytes> open(const Path& path, const std::string& encoding);

  TextBytes(const TextBytes&) = delete;
  TextBytes& operator=(const TextBytes&) = delete;
  virtual ~TextBytes() = default;

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] Index size() const { return size_; }
  /// Fills `out` from byte `offset` on, unless the text ends first. Returns the number of bytes
  /// read.
  Index read_at(Index offset, std::span<char> out);
  /// Returns the first mebibyte.
  std::string head();
  /// Ends the text before its last `count` lines. Returns how many lines it had to drop.
  Index drop_last_lines(Index count, char newline);
  /// Releases the file and any buffers. The next read takes them again.
  virtual void close() {}

 protected:
  explicit TextBytes(Path path) : path_(std::move(path)) {}
  void set_size(Index size) { size_ = size; }

 private:
  /// Does the work of `read_at`, for a range that lies within the text.
  virtual Index fetch(Index offset, std::span<char> out) = 0;

  Path path_;
  Index size_ = 0;
};

}  // namespace shardgp
