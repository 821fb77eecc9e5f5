#pragma once

#include <memory>

#include "core/errors.hpp"
#include "writers/table_writer.hpp"

struct sf_private_tag;  // libsndfile's SNDFILE

/// Sound files, through libsndfile. Full scale is ±1.
namespace shardgp {

/// Returns whether the path has the extension of a sound file.
bool is_audio(const Path& path);

struct AudioFormat {
  static constexpr int float32 = -32;
  static constexpr int float64 = -64;

  double rate = 0;  ///< samples per second
  Index channels = 1;
  int depth = float32;  ///< the bits per integer sample, or `float32` or `float64`
};

class AudioReader {
 public:
  /// Opens the file, and warns if it holds fewer samples than its header says.
  AudioReader(const Path& path, const Notify& warn);

  [[nodiscard]] const AudioFormat& format() const { return format_; }
  [[nodiscard]] Index length() const { return length_; }
  /// Fills `out` (channels × count) with the samples from `first` on.
  void read(Index first, View out);

 private:
  Index decode_up_to(Index end);

  Path path_;
  std::shared_ptr<sf_private_tag> file_;
  AudioFormat format_;
  Index length_ = 0;
  Index position_ = 0;
  // Some decoders cannot seek, and others give wrong samples after a seek. Their samples up to
  // `position_` are kept in this scratch file, as floats.
  std::optional<File> decoded_;
};

/// Makes a writer for `length` rows, with one column per channel. The path's extension decides the
/// file type, and the bit depth is as close to `format.depth` as that type allows. The writer warns
/// if samples had to be clipped.
std::unique_ptr<TableWriter> audio_writer(const Path& path, const AudioFormat& format, Index length,
                                          Notify warn);

}  // namespace shardgp
