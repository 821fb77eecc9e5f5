#pragma once

#include "files/file.hpp"

namespace shardgp {

/// Replaces a file all at once: write to the draft, then `commit`. Until then, and after any
/// failure, the old file is whole.
///
/// Each writer has a draft of its own, so the last to commit wins and two never mix. That needs no
/// locks, which on some cluster file systems hold within one node only.
class Replacement {
 public:
  /// Also removes the drafts that killed writers have left in the same folder.
  explicit Replacement(const Path& path);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  /// Creates the draft. Its errors name the final path, which is the one that users know.
  [[nodiscard]] File open() const;
  /// The draft's path, for a library that opens files itself.
  [[nodiscard]] const Path& draft() const { return draft_; }
  /// The file that is replaced lives on as `keep_as`, if that is given.
  void commit(const Path& keep_as = {});

 private:
  Path path_;
  Path draft_;
};

void replace_text(const Path& path, std::string_view text);

/// Removes every draft of the file at `path`. Only the one process that may write it can do that.
void remove_drafts_of(const Path& path);

}  // namespace shardgp
