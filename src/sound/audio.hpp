#pragma once

#include <memory>

#include "core/errors.hpp"
#include "tables/table_writer.hpp"

struct sf_private_tag;  // libsndfile's SNDFILE

/// Sound files, through libsndfile. Full scale is ±1.
namespace shardgp {

/// Whether the name ends as a sound file's does.
bool is_audio(const Path& path);

struct AudioFormat {
  static constexpr int float32 = -32;
  static constexpr int float64 = -64;

  double rate = 0;  ///< samples a second
  Index channels = 1;
  int depth = float32;  ///< the bits of an integer sample, or one of the two constants
};

class AudioReader {
 public:
  /// Warns if the header promises more than the file holds.
  AudioReader(const Path& path, const Notify& warn);

  [[nodiscard]] const AudioFormat& format() const { return format_; }
  [[nodiscard]] Index length() const { return length_; }
  /// Fills `out` (channels × count) with the samples from `first` on.
  void read(Index first, View out);

 private:
  Path path_;
  std::shared_ptr<sf_private_tag> file_;
  AudioFormat format_;
  Index length_ = 0;
  Index position_ = 0;
};

/// Writes `length` rows, with a column for each channel, as the kind of file that the name's
/// ending says, and as near to `format`'s depth as that allows. Warns if samples had to be clipped.
std::unique_ptr<TableWriter> audio_writer(const Path& path, const AudioFormat& format, Index length,
                                          Notify warn);

}  // namespace shardgp
