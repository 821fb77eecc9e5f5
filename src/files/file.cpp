#include "files/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "core/errors.hpp"

namespace shardgp {
namespace {

std::string cause() { return std::generic_category().message(errno); }

}  // namespace

void fail_to_write(const Path& path) {
  const bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  fail(Fault::write, "cannot write {}: {}; {}", path.string(), cause(),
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

File File::opened_to_write(const Path& path, int flags, const Path& known_as) {
  File file(known_as, ::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (file.descriptor_ < 0) fail_to_write(known_as);
  return file;
}

File File::for_writing(const Path& path) {
  return opened_to_write(path, O_WRONLY | O_CREAT | O_TRUNC, path);
}

File File::for_appending(const Path& path) {
  return opened_to_write(path, O_WRONLY | O_CREAT | O_APPEND, path);
}

void File::sync_folder(const Path& path) {
  opened_to_write(path, O_RDONLY | O_DIRECTORY, path).sync();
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

bool File::was_removed() const {
  struct stat mine {};
  struct stat named {};
  return ::fstat(descriptor_, &mine) != 0 || ::stat(path_.c_str(), &named) != 0 ||
         mine.st_ino != named.st_ino;
}

bool is_stream(const Path& path) {
  return path.string().starts_with("/dev/std") || path.string().starts_with("/dev/fd/");
}

bool is_there(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

bool is_same_file(const Path& a, const Path& b) {
  std::error_code ignored;
  return std::filesystem::equivalent(a, b, ignored);
}

void create_folder(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  errno = error.value();
  if (error) fail_to_write(path);
}

void remove_file(const Path& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT && errno != ENOTDIR) fail_to_write(path);
}

void move_file(const Path& from, const Path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) fail_to_write(to);
}

}  // namespace shardgp
