#include "io/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "core/errors.hpp"

namespace shardgp {
namespace {

namespace fs = std::filesystem;

std::string cause() { return std::generic_category().message(errno); }

Path draft_of(const Path& path) {
  return path.parent_path() / fmt::format(".{}.draft", path.filename().string());
}

// Users know a draft by the name that it is going to have.
std::string known_as(const Path& path) {
  const std::string stem = path.stem().string();
  if (path.extension() != ".draft" || !stem.starts_with('.')) return path.string();
  return (path.parent_path() / stem.substr(1)).string();
}

}  // namespace

void fail_to_write(const Path& path) {
  const bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  fail(Fault::write, "cannot write {}: {}; {}", known_as(path), cause(),
       full ? "free some space and run it again" : "choose a place that you can write to");
}

File File::for_reading(const Path& path) {
  File file(path, ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (file.descriptor_ < 0 || ::fstat(file.descriptor_, &status) != 0) {
    fail(Fault::missing, "cannot open {}: {}; check the path", path.string(), cause());
  }
  if (!S_ISREG(status.st_mode)) {
    fail(Fault::missing, "{} is {}; name a file", path.string(),
         S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
  }
  return file;
}

File File::opened_to_write(const Path& path, int flags) {
  File file(path, ::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (file.descriptor_ < 0) fail_to_write(path);
  return file;
}

File File::for_writing(const Path& path) {
  return opened_to_write(path, O_WRONLY | O_CREAT | O_TRUNC);
}

File File::for_appending(const Path& path) {
  return opened_to_write(path, O_WRONLY | O_CREAT | O_APPEND);
}

File File::scratch(const Path& folder) {
  std::string name = folder / ".shard-XXXXXX";
  File file(fmt::format("a scratch file in {}", folder.string()), ::mkstemp(name.data()));
  if (file.descriptor_ < 0) fail_to_write(file.path_);
  ::unlink(name.c_str());
  return file;
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File& File::operator=(File&& other) noexcept {
  path_.swap(other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

Index File::size() const { return ::lseek(descriptor_, 0, SEEK_END); }

Index File::read_at(Index offset, std::span<char> out) const {
  Index done = 0;
  while (done < std::ssize(out)) {
    const auto count = ::pread(descriptor_, &out[done], out.size() - done, offset + done);
    if (count == 0) break;
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      fail(Fault::data, "cannot read {}: {}", path_.string(), cause());
    }
  }
  return done;
}

std::string File::head(Index most) const {
  std::string bytes(std::min(most, size()), '\0');
  bytes.resize(read_at(0, bytes));
  return bytes;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      fail_to_write(path_);
    }
  }
}

void File::sync() const {
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail_to_write(path_);
}

std::optional<bool> File::try_lock() const {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  return errno == EWOULDBLOCK ? std::optional(false) : std::nullopt;
}

Replacement::Replacement(const Path& path) : path_(path), draft_(path) {
  std::error_code error;
  if (is_stream(path) || (fs::exists(path, error) && !fs::is_regular_file(path, error))) return;
  if (fs::is_symlink(path, error)) path_ = fs::weakly_canonical(path, error);
  draft_ = draft_of(path_);
}

Replacement::~Replacement() {
  if (draft_ != path_) ::unlink(draft_.c_str());
}

void Replacement::commit(const Path& keep_as) {
  if (draft_ == path_) return;  // a pipe or a device, which was written directly
  const auto rename = [](const Path& from, const Path& to) {
    if (::rename(from.c_str(), to.c_str()) != 0) fail_to_write(to);
  };
  File::opened_to_write(draft_, O_WRONLY).sync();
  if (!keep_as.empty()) {
    const Path second_name = draft_of(keep_as);
    ::unlink(second_name.c_str());
    // Without hard links, the old file has only its new name for a moment. Readers try both.
    rename(::link(path_.c_str(), second_name.c_str()) == 0 ? second_name : path_, keep_as);
    ::unlink(second_name.c_str());  // which remains if both names already were one file
  }
  rename(draft_, path_);
  File::opened_to_write(fs::absolute(path_).parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

bool is_stream(const Path& path) {
  return path.string().starts_with("/dev/std") || path.string().starts_with("/dev/fd/");
}

void replace_text(const Path& path, std::string_view text) {
  Replacement replacement(path);
  File::for_writing(replacement.draft()).write(text);
  replacement.commit();
}

}  // namespace shardgp
