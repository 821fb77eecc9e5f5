#include "csv/inflated_text.hpp"

#include <zlib.h>

#include <algorithm>
#include <vector>

#include "core/errors.hpp"

namespace shardgp {
namespace {

// A position in a gzip file, with the state that zlib needs to go on from there (about 40 KiB).
class InflateCursor {
 public:
  InflateCursor() {
    constexpr int gzip_only = 16;
    if (inflateInit2(&stream_, gzip_only + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  InflateCursor(const InflateCursor& other)
      : packed_(other.packed_),
        unpacked_(other.unpacked_),
        between_members_(other.between_members_) {
    if (inflateCopy(&stream_, &other.stream_) != Z_OK) throw std::bad_alloc();
  }
  InflateCursor& operator=(const InflateCursor&) = delete;
  ~InflateCursor() { inflateEnd(&stream_); }

  [[nodiscard]] Index packed() const { return packed_; }
  [[nodiscard]] Index unpacked() const { return unpacked_; }

  // Fills `out`, unless the file ends first. Returns the number of bytes unpacked.
  Index read(const File& file, const Path& path, std::span<char> out) {
    std::vector<char> buffer(std::size_t{1} << 16U);
    std::span<char> input;
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = out.size();
    while (stream_.avail_out > 0) {
      if (input.empty()) input = std::span(buffer).first(file.read_at(packed_, buffer));
      if (between_members_ && input.empty()) break;
      // Zeros may pad a member, as they do on a tape.
      const Index used = between_members_ && input[0] == 0 ? 1 : inflate_some(input, path);
      packed_ += used;
      input = input.subspan(used);
    }
    const Index count = std::ssize(out) - stream_.avail_out;
    unpacked_ += count;
    return count;
  }

 private:
  // Returns the number of bytes of `input` that zlib used.
  Index inflate_some(std::span<char> input, const Path& path) {
    stream_.next_in = reinterpret_cast<Bytef*>(input.data());
    stream_.avail_in = input.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_BUF_ERROR)
      fail(Fault::data, "{} is a gzip file that is cut short; copy or download it again",
           path.string());
    if (status != Z_OK && status != Z_STREAM_END) {
      fail(Fault::data, "{} is a damaged gzip file ({}); copy or download it again", path.string(),
           stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    between_members_ = status == Z_STREAM_END;
    const Index used = std::ssize(input) - stream_.avail_in;
    if (between_members_) inflateReset(&stream_);
    return used;
  }

  mutable z_stream stream_{};  // inflateCopy does not declare its source const
  Index packed_ = 0;
  Index unpacked_ = 0;
  bool between_members_ = false;
};

class InflatedText final : public TextBytes {
 public:
  explicit InflatedText(const Path& path) : TextBytes(path) {
    const File file = File::for_reading(path);
    InflateCursor cursor;
    std::vector<char> discarded(step);
    Index spacing = 16 * step;
    while (cursor.read(file, path, discarded) == step) {
      refuse_if_past_limit(cursor);
      if (cursor.unpacked() % spacing != 0) continue;
      checkpoints_.push_back(std::make_unique<InflateCursor>(cursor));
      if (checkpoints_.size() < most_checkpoints) continue;
      spacing *= 2;
      std::erase_if(checkpoints_, [&](const auto& c) { return c->unpacked() % spacing != 0; });
    }
    set_size(cursor.unpacked());
  }

  void close() override {
    file_.reset();
    cursor_.reset();
    recent_ = std::vector<char>();
  }

 private:
  static constexpr Index step = Index{1} << 18;
  static constexpr Index recent_bytes = 8 * step;
  static constexpr std::size_t most_checkpoints = 64;
  static constexpr Index most_expansion = 200;
  static constexpr Index always_allowed = Index{64} << 20;

  void refuse_if_past_limit(const InflateCursor& cursor) const {
    if (cursor.unpacked() <= std::max(always_allowed, most_expansion * cursor.packed())) return;
    fail(
        Fault::data,
        "{} expands more than {} times, which is the limit for a gzip file that holds over {} MiB; "
        "if it really is a table, unpack it with gunzip",
        path().string(), most_expansion, always_allowed >> 20);
  }

  [[nodiscard]] Index recent_start() const { return cursor_->unpacked() - std::ssize(recent_); }

  // Moves the cursor to the last checkpoint before `offset`, unless it is better placed already.
  void approach(Index offset) {
    const auto after = std::ranges::upper_bound(checkpoints_, offset, {}, &InflateCursor::unpacked);
    const InflateCursor* checkpoint = after == checkpoints_.begin() ? nullptr : after[-1].get();
    if (cursor_ && recent_start() <= offset &&
        (checkpoint == nullptr || checkpoint->unpacked() <= cursor_->unpacked()))
      return;
    cursor_ = checkpoint == nullptr ? std::make_unique<InflateCursor>()
                                    : std::make_unique<InflateCursor>(*checkpoint);
    recent_.clear();
  }

  void advance() {
    if (!file_) file_ = File::for_reading(path());
    if (std::ssize(recent_) >= 2 * recent_bytes)
      recent_.erase(recent_.begin(), recent_.end() - recent_bytes);
    const Index kept = std::ssize(recent_);
    recent_.resize(kept + step);
    const Index added = cursor_->read(*file_, path(), std::span(recent_).subspan(kept));
    recent_.resize(kept + added);
    if (added == 0) fail(Fault::data, "{} changed while it was read", path().string());
  }

  Index fetch(Index offset, std::span<char> out) override {
    approach(offset);
    for (std::span<char> rest = out; !rest.empty();) {
      while (cursor_->unpacked() <= offset) advance();
      const Index count = std::min(std::ssize(rest), cursor_->unpacked() - offset);
      std::copy_n(recent_.begin() + (offset - recent_start()), count, rest.begin());
      offset += count;
      rest = rest.subspan(count);
    }
    return std::ssize(out);
  }

  std::vector<std::unique_ptr<InflateCursor>> checkpoints_;
  std::optional<File> file_;
  std::unique_ptr<InflateCursor> cursor_;
  std::vector<char> recent_;  // the text just before the cursor, since readers often step back
};

}  // namespace

std::unique_ptr<TextBytes> open_inflated_text(const Path& path) {
  return std::make_unique<InflatedText>(path);
}

}  // namespace shardgp
