#pragma once

#include "files/file.hpp"

namespace shardgp {

/// Replaces a file atomically: write to a temporary file, the draft, and then call `commit`. Until
/// then, and after any failure, the old file is intact.
///
/// Each writer has its own draft, so the last to commit wins and the output of two writers is never
/// mixed. This needs no locks, which on some cluster file systems work only within one node.
class Replacement {
 public:
  /// Chooses the draft's name, and removes drafts that killed writers have left in the same folder.
  explicit Replacement(const Path& path);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  /// Creates the draft. Its errors name the final path, which is the one that users know.
  [[nodiscard]] File open() const;
  /// The draft's path, for a library that opens files itself.
  [[nodiscard]] const Path& draft() const { return draft_; }
  /// Moves the draft into place. If `keep_as` is given, the old file is kept under that name.
  void commit(const Path& keep_as = {});

 private:
  Path path_;
  Path draft_;
};

void replace_text(const Path& path, std::string_view text);

/// Removes every draft of the file at `path`, even one in use. Call it only from a process that is
/// the file's sole writer.
void remove_drafts_of(const Path& path);

}  // namespace shardgp
