#include "files/replacement.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <random>

#include "core/bytes.hpp"
#include "core/errors.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"

// A draft is the temporary file that will replace the file NAME. It is in the same folder, and is
// called .NAME.PLACE-PROCESS-RANDOM.draft.
namespace shardgp {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_ending = ".draft";
// The only sign that a writer on another node is alive is that it writes, so a draft counts as
// abandoned when it has not changed for this long.
constexpr auto longest_pause = std::chrono::hours(24);

// Returns a hash of the host name and the PID namespace. Process ids can be compared only between
// processes with the same hash.
std::string place_of_this_process() {
  std::error_code ignored;
  const std::string place = host_name() + fs::read_symlink("/proc/self/ns/pid", ignored).string();
  return fmt::format("{:016x}", hash_bytes(place));
}

std::string draft_prefix(const Path& path) {
  constexpr std::size_t longest = 200;  // a whole name may have 255 bytes
  return '.' + path.filename().string().substr(0, longest);
}

Path new_draft_of(const Path& path) {
  return path.parent_path() / fmt::format("{}.{}-{}-{:08x}{}", draft_prefix(path),
                                          place_of_this_process(), ::getpid(),
                                          std::random_device()(), draft_ending);
}

struct Draft {
  std::string prefix;
  std::string place;
  pid_t process = 0;
};

std::optional<Draft> parse_draft(const Path& path) {
  if (path.extension() != draft_ending) return std::nullopt;
  const std::string writer = path.stem().extension();  // .PLACE-PROCESS-RANDOM
  if (writer.size() < 28 || writer[17] != '-' || writer[writer.size() - 9] != '-')
    return std::nullopt;
  const auto process = parse_integer(writer.substr(18, writer.size() - 27));
  if (!process || *process <= 0) return std::nullopt;
  return Draft{path.stem().stem(), writer.substr(1, 16), static_cast<pid_t>(*process)};
}

// Removes the drafts in the folder of `path` for which `is_dead` returns true. Errors are ignored,
// since they only leave stale files behind.
void remove_drafts_beside(const Path& path, const auto& is_dead) {
  std::error_code error;
  // Release 0.1 gave all drafts of a file this one name.
  fs::remove(path.parent_path() / (draft_prefix(path) + std::string(draft_ending)), error);
  for (fs::directory_iterator at(fs::absolute(path, error).parent_path(), error), end;
       !error && at != end; at.increment(error)) {
    const auto draft = parse_draft(at->path());
    if (draft && is_dead(*draft, *at)) ::unlink(at->path().c_str());
  }
}

bool is_abandoned(const Draft& draft, const fs::directory_entry& file) {
  if (draft.place == place_of_this_process() && ::kill(draft.process, 0) != 0 && errno == ESRCH)
    return true;
  std::error_code error;
  const auto written = file.last_write_time(error);
  return !error && fs::file_time_type::clock::now() - written > longest_pause;
}

}  // namespace

Replacement::Replacement(const Path& path) : path_(path), draft_(path) {
  std::error_code error;
  if (is_stream(path) || (fs::exists(path, error) && !fs::is_regular_file(path, error))) return;
  if (fs::is_symlink(path, error)) path_ = fs::weakly_canonical(path, error);
  remove_drafts_beside(path_, is_abandoned);
  draft_ = new_draft_of(path_);
}

Replacement::~Replacement() {
  if (draft_ != path_) ::unlink(draft_.c_str());
}

File Replacement::open() const {
  return File::opened_to_write(draft_, O_WRONLY | O_CREAT | O_TRUNC, path_);
}

void Replacement::commit(const Path& keep_as) {
  if (draft_ == path_) return;  // a pipe or a device, which was written directly
  File::opened_to_write(draft_, O_WRONLY, path_).sync();
  if (!keep_as.empty()) {
    const Path second_name = new_draft_of(keep_as);
    // If the file system has no hard links, the old file is renamed instead, so for a moment it
    // exists only as `keep_as`. Readers try both names.
    move_file(::link(path_.c_str(), second_name.c_str()) == 0 ? second_name : path_, keep_as);
    // The rename leaves `second_name` in place if it and `keep_as` were already the same file.
    ::unlink(second_name.c_str());
  }
  move_file(draft_, path_);
  File::sync_folder(fs::absolute(path_).parent_path());
}

void replace_text(const Path& path, std::string_view text) {
  Replacement replacement(path);
  replacement.open().write(text);
  replacement.commit();
}

void remove_drafts_of(const Path& path) {
  remove_drafts_beside(path, [&](const Draft& draft, const fs::directory_entry& /*file*/) {
    return draft.prefix == draft_prefix(path);
  });
}

}  // namespace shardgp
