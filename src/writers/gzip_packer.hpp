#pragma once

#include <zlib.h>

#include <string>
#include <string_view>

namespace shardgp {

/// Compresses consecutive pieces of text into one gzip stream. The stream has no time stamp, so
/// equal texts give equal files.
class GzipPacker {
 public:
  GzipPacker();
  GzipPacker(const GzipPacker&) = delete;
  GzipPacker& operator=(const GzipPacker&) = delete;
  ~GzipPacker();

  /// These two methods return the next bytes of the stream. `finish` ends it.
  std::string pack(std::string_view text) { return advance(text, Z_NO_FLUSH); }
  std::string finish() { return advance({}, Z_FINISH); }

 private:
  std::string advance(std::string_view text, int flush);

  z_stream stream_{};
};

}  // namespace shardgp
