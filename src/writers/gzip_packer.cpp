#include "writers/gzip_packer.hpp"

#include <array>
#include <new>

namespace shardgp {

GzipPacker::GzipPacker() {
  // One rank compresses the rows of all, and digits gain little from the slower levels.
  constexpr int with_gzip_header = 16;
  if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + with_gzip_header, 8,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
}

GzipPacker::~GzipPacker() { deflateEnd(&stream_); }

std::string GzipPacker::advance(std::string_view text, int flush) {
  stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
  stream_.avail_in = static_cast<uInt>(text.size());
  std::string packed;
  std::array<char, 1 << 15> buffer{};
  do {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = buffer.size();
    deflate(&stream_, flush);
    packed.append(buffer.data(), buffer.size() - stream_.avail_out);
  } while (stream_.avail_out == 0);
  return packed;
}

}  // namespace shardgp
