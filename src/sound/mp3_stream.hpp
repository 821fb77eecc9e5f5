#pragma once

#include <sndfile.h>

#include <memory>

#include "files/file.hpp"

namespace shardgp {

/// Opens an MP3 file that does not state its length in a Xing header, so that it can be decoded to
/// its end. Returns null for a file that does state it. The number of frames in `info` is too high.
///
/// libsndfile estimates the length of such a file from its size and its first bit rate, and never
/// reads beyond the estimate. So it is shown a size that makes the estimate too long at any bit
/// rate.
std::shared_ptr<SNDFILE> open_mp3_of_unknown_length(const Path& path, SF_INFO& info);

}  // namespace shardgp
