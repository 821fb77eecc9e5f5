#include "sound/mp3_stream.hpp"

#include <algorithm>
#include <cstring>

#include "core/errors.hpp"

namespace shardgp {
namespace {

// The bytes of an MP3 file from its first frame on, with an overstated size.
struct OverstatedMp3 {
  File file;
  Index start = 0;
  Index position = 0;

  // The highest bit rate is 56 times the lowest.
  [[nodiscard]] Index stated_size() const { return 64 * (file.size() - start); }

  Index read(std::span<char> out) {
    // The decoder looks for a tag in the last bytes, and trusts the size only if it can read them.
    const bool is_at_stated_end = position + std::ssize(out) == stated_size();
    std::ranges::fill(out, '\0');
    const Index count = is_at_stated_end ? std::ssize(out) : file.read_at(start + position, out);
    position += count;
    return count;
  }
};

OverstatedMp3& mp3_at(void* pointer) { return *static_cast<OverstatedMp3*>(pointer); }

SF_VIRTUAL_IO overstated_mp3_calls() {
  SF_VIRTUAL_IO calls{};
  calls.get_filelen = [](void* mp3) -> sf_count_t { return mp3_at(mp3).stated_size(); };
  calls.tell = [](void* mp3) -> sf_count_t { return mp3_at(mp3).position; };
  calls.seek = [](sf_count_t offset, int whence, void* mp3) -> sf_count_t {
    if (whence == SEEK_CUR) offset += mp3_at(mp3).position;
    if (whence == SEEK_END) offset += mp3_at(mp3).stated_size();
    return mp3_at(mp3).position = offset;
  };
  calls.read = [](void* out, sf_count_t count, void* mp3) -> sf_count_t {
    try {
      return mp3_at(mp3).read({static_cast<char*>(out), static_cast<std::size_t>(count)});
    } catch (const Error&) {
      return -1;  // an exception must not pass through the C library
    }
  };
  return calls;
}

// Returns the position after any ID3v2 tags. A tag gives its size in four digits of seven bits.
Index end_of_id3_tags(const File& file) {
  std::string header(10, '\0');
  Index at = 0;
  while (file.read_at(at, header) == 10 && header.starts_with("ID3")) {
    Index size = 0;
    for (const char digit : header.substr(6)) size = 128 * size + (digit & 0x7F);
    at += 10 + size;
  }
  return at;
}

}  // namespace

std::shared_ptr<SNDFILE> open_mp3_of_unknown_length(const Path& path, SF_INFO& info) {
  const auto mp3 = std::make_shared<OverstatedMp3>(OverstatedMp3{File::for_reading(path)});
  mp3->start = end_of_id3_tags(mp3->file);
  std::string head(1 << 16, '\0');
  head.resize(mp3->file.read_at(mp3->start, head));
  // A frame starts with eleven set bits, and a Xing header lies in the first 40 bytes of the first.
  const auto frame = std::ranges::adjacent_find(
      head, [](char a, char b) { return (a & 0xFF) == 0xFF && (b & 0xE0) == 0xE0; });
  const std::string first = head.substr(frame - head.begin(), 42);
  if (first.find("Xing") != std::string::npos || first.find("Info") != std::string::npos)
    return nullptr;
  mp3->start += frame - head.begin();

  SF_VIRTUAL_IO calls = overstated_mp3_calls();
  info = {};
  SNDFILE* file = sf_open_virtual(&calls, SFM_READ, &info, mp3.get());
  if (file == nullptr) {
    fail(Fault::data,
         "{} does not say how long it is, and its start is irregular; convert it to WAV",
         path.string());
  }
  return {file, [mp3](SNDFILE* open) { sf_close(open); }};
}

}  // namespace shardgp
