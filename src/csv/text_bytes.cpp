#include "csv/text_bytes.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "csv/foreign.hpp"
#include "csv/inflated_text.hpp"

namespace shardgp {
namespace {

constexpr Index text_block = Index{1} << 20;

class PlainText final : public TextBytes {
 public:
  explicit PlainText(const Path& path) : TextBytes(path), file_(File::for_reading(path)) {
    set_size(file_->size());
  }
  void close() override { file_.reset(); }

 private:
  Index fetch(Index offset, std::span<char> out) override {
    if (!file_) file_ = File::for_reading(path());
    return file_->read_at(offset, out);
  }

  std::optional<File> file_;
};

// An encoding may have a state, so it cannot be read from the middle. The whole text is therefore
// converted once, into a scratch file.
class RecodedText final : public TextBytes {
 public:
  RecodedText(TextBytes& encoded, const std::string& encoding)
      : TextBytes(encoded.path()), scratch_(File::scratch(scratch_folder())) {
    iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
      fail(
          Fault::options,
          "--encoding: iconv does not know {}; try LATIN1, CP1252 or UTF-16, or see 'iconv --list'",
          shown(encoding));
    }
    const std::unique_ptr<void, int (*)(iconv_t)> owner(converter, ::iconv_close);
    std::vector<char> input(text_block / 16);
    std::vector<char> output(text_block / 4);
    Index line = 1;
    for (Index offset = 0; offset < encoded.size();) {
      char* from = input.data();
      char* to = output.data();
      std::size_t unread = encoded.read_at(offset, input);
      std::size_t room = output.size();
      // It stops at a character that is bad or incomplete, and the next round starts there.
      ::iconv(converter, &from, &unread, &to, &room);
      if (from == input.data()) {
        fail(Fault::data, "{}, line {}: the text is not valid {}; check --encoding",
             path().string(), line, shown(encoding));
      }
      offset += from - input.data();
      line += std::count(output.data(), to, '\n');
      scratch_.write({output.data(), to});
    }
    set_size(scratch_.size());
  }

 private:
  static Path scratch_folder() {
    const char* named = std::getenv("TMPDIR");
    return named != nullptr && *named != 0 ? named : "/tmp";
  }

  Index fetch(Index offset, std::span<char> out) override { return scratch_.read_at(offset, out); }

  File scratch_;
};

}  // namespace

std::unique_ptr<TextBytes> TextBytes::open(const Path& path, const std::string& encoding) {
  std::unique_ptr<TextBytes> text = std::make_unique<PlainText>(path);
  std::string start = text->head();
  const bool is_compressed = start.starts_with("\x1F\x8B");
  if (is_compressed) {
    text = open_inflated_text(path);
    start = text->head();
  }
  refuse_foreign_format(path, start);
  if (!encoding.empty()) {
    text = std::make_unique<RecodedText>(*text, encoding);
    start = text->head();
  }
  refuse_foreign_text(path, start, is_compressed);
  return text;
}

Index TextBytes::read_at(Index offset, std::span<char> out) {
  const Index count = std::min(std::ssize(out), size_ - offset);
  return count > 0 ? fetch(offset, out.first(count)) : 0;
}

std::string TextBytes::head() {
  std::string bytes(std::min(text_block, size_), '\0');
  bytes.resize(read_at(0, bytes));
  return bytes;
}

Index TextBytes::drop_last_lines(Index count, char newline) {
  if (count == 0 || size_ == 0) return 0;
  Index dropped = 0;
  std::string block;
  // The last byte belongs to the last line, whether or not it is a line ending.
  for (Index end = size_ - 1; end > 0; end -= std::ssize(block)) {
    block.resize(std::min(text_block, end));
    const Index begin = end - std::ssize(block);
    read_at(begin, block);
    for (Index at = std::ssize(block) - 1; at >= 0; --at) {
      if (block[at] != newline || ++dropped < count) continue;
      size_ = begin + at + 1;
      return dropped;
    }
  }
  size_ = 0;
  return dropped + 1;
}

}  // namespace shardgp
