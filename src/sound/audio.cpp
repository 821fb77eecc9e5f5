#include "sound/audio.hpp"

#include <sndfile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "core/bytes.hpp"
#include "files/replacement.hpp"
#include "sound/mp3_stream.hpp"

namespace shardgp {
namespace {

struct Container {
  std::string_view ending;
  int type;
  int codec = 0;  // set only for lossy formats
};

constexpr auto containers = std::to_array<Container>({
    {".wav", SF_FORMAT_WAV},
    {".rf64", SF_FORMAT_RF64},
    {".w64", SF_FORMAT_W64},
    {".flac", SF_FORMAT_FLAC},
    {".aif", SF_FORMAT_AIFF},
    {".aiff", SF_FORMAT_AIFF},
    {".aifc", SF_FORMAT_AIFF},
    {".au", SF_FORMAT_AU},
    {".caf", SF_FORMAT_CAF},
    {".ogg", SF_FORMAT_OGG, SF_FORMAT_VORBIS},
    {".opus", SF_FORMAT_OGG, SF_FORMAT_OPUS},
    {".mp3", SF_FORMAT_MPEG, SF_FORMAT_MPEG_LAYER_III},
});

struct Encoding {
  int subtype;
  int depth;
};

// In order of increasing precision.
constexpr auto encodings = std::to_array<Encoding>({
    {SF_FORMAT_PCM_U8, 8},
    {SF_FORMAT_PCM_S8, 8},
    {SF_FORMAT_PCM_16, 16},
    {SF_FORMAT_PCM_24, 24},
    {SF_FORMAT_PCM_32, 32},
    {SF_FORMAT_FLOAT, AudioFormat::float32},
    {SF_FORMAT_DOUBLE, AudioFormat::float64},
});

auto container_of(const Path& path) {
  return std::ranges::find(containers, lowercase(path.extension().string()), &Container::ending);
}

std::string_view error_text(SNDFILE* file) {
  std::string_view text = sf_strerror(file);
  return text.substr(0, text.find_last_not_of(". \n") + 1);
}

// Returns whether the file is truncated. libsndfile reads what is left of such a file, and reports
// the truncation only in its log, on the line for the chunk that holds the samples.
bool is_cut_short(SNDFILE* file) {
  std::array<char, 8192> buffer{};
  sf_command(file, SFC_GET_LOG_INFO, buffer.data(), buffer.size() - 1);
  const std::string_view log(buffer.data());
  return std::ranges::any_of(std::array{"data : ", "SSND : "}, [&](const char* chunk) {
    const std::string_view rest = log.substr(std::min(log.find(chunk), log.size()));
    return rest.find("should be") < rest.find('\n');
  });
}

class AudioWriter final : public TableWriter {
 public:
  AudioWriter(Path path, const AudioFormat& format, Index length, Notify warn)
      : path_(std::move(path)), warn_(std::move(warn)) {
    const double rate = std::round(format.rate);
    if (rate > 1e9 || std::abs(rate - format.rate) > 1e-3 * format.rate) {
      fail(Fault::options,
           "{} needs a whole number of samples a second, and the series has {:g}; write a CSV or "
           "HDF5 file",
           path_.string(), format.rate);
    }
    info_.samplerate = static_cast<int>(rate);
    info_.channels = static_cast<int>(format.channels);
    choose_encoding(format.depth, length);
  }

  [[nodiscard]] std::string encode(const ConstView& cells) const override {
    return std::string(bytes_of(cells));
  }

  void open() override {
    replacement_ = std::make_unique<Replacement>(path_);
    std::ignore = replacement_->open();  // if this fails, its error names the cause
    file_.reset(sf_open(replacement_->draft().c_str(), SFM_WRITE, &info_));
    if (!file_) fail(Fault::write, "cannot write {}: {}", path_.string(), error_text(nullptr));
    // The PEAK chunk is left out because it holds a time stamp.
    sf_command(file_.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
  }

  void append(std::string_view encoded) override {
    const std::vector<double> samples = from_bytes<double>(encoded);
    const sf_count_t count = std::ssize(samples);
    if (count == 0) return;
    const sf_count_t written = depth_ > 0
                                   ? sf_write_int(file_.get(), quantise(samples).data(), count)
                                   : sf_write_double(file_.get(), samples.data(), count);
    if (written != count) fail_to_write(path_);
  }

  void commit() override {
    if (sf_close(file_.release()) != 0) fail_to_write(path_);
    replacement_->commit();
    if (clipped_ == 0) return;
    warn_(fmt::format("{} samples of {} exceed full scale, and were clipped", clipped_,
                      path_.string()));
  }

 private:
  // Chooses the wanted bit depth or, failing that, the most precise lower one that the container
  // supports.
  void choose_encoding(int wanted, Index length) {
    Container container = *container_of(path_);
    constexpr double most_wav_bytes = 4.29e9;
    const double bytes = static_cast<double>(length) * info_.channels * std::abs(wanted) / 8;
    if (container.type == SF_FORMAT_WAV && bytes > most_wav_bytes) container.type = SF_FORMAT_RF64;
    const auto is_possible = [&](int subtype) {
      info_.format = container.type | subtype;
      return sf_format_check(&info_) != 0;
    };
    if (container.codec != 0 && is_possible(container.codec)) return;
    auto encoding =
        std::ranges::find(encodings.rbegin(), encodings.rend(), wanted, &Encoding::depth);
    for (; encoding != encodings.rend(); ++encoding) {
      depth_ = encoding->depth;
      if (is_possible(encoding->subtype)) return;
    }
    fail(Fault::options, "{} cannot hold {} channels at {} Hz; write a WAV or HDF5 file",
         path_.string(), info_.channels, info_.samplerate);
  }

  // Converts samples to integers. libsndfile's own conversion multiplies by 2ⁿ − 1 on writing but
  // divides by 2ⁿ on reading, so a sample that was read would not be written back unchanged.
  std::vector<int> quantise(const std::vector<double>& samples) {
    const double full = std::ldexp(1.0, depth_ - 1);
    const double to_int = std::ldexp(1.0, 32 - depth_);
    std::vector<int> result;
    result.reserve(samples.size());
    for (const double sample : samples) {
      clipped_ += std::abs(sample) > 1 ? 1 : 0;
      result.push_back(
          static_cast<int>(to_int * std::clamp(std::round(sample * full), -full, full - 1)));
    }
    return result;
  }

  Path path_;
  Notify warn_;
  SF_INFO info_{};
  int depth_ = AudioFormat::float32;
  Index clipped_ = 0;
  std::unique_ptr<Replacement> replacement_;
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file_{nullptr, sf_close};
};

}  // namespace

bool is_audio(const Path& path) { return container_of(path) != containers.end(); }

AudioReader::AudioReader(const Path& path, const Notify& warn) : path_(path) {
  File::for_reading(path);  // if this fails, its error names the cause
  SF_INFO info{};
  SNDFILE* file = sf_open(path.c_str(), SFM_READ, &info);
  if (file == nullptr) {
    fail(Fault::data, "cannot read {} as sound: {}; it may be cut short, or of another kind",
         path.string(), error_text(nullptr));
  }
  file_.reset(file, sf_close);
  const auto* encoding =
      std::ranges::find(encodings, info.format & SF_FORMAT_SUBMASK, &Encoding::subtype);
  format_ = {static_cast<double>(info.samplerate), info.channels,
             encoding != encodings.end() ? encoding->depth : 16};
  length_ = info.frames;
  const int container = info.format & SF_FORMAT_TYPEMASK;
  if (info.seekable == 0 || container == SF_FORMAT_OGG || container == SF_FORMAT_MPEG) {
    const char* folder = std::getenv("TMPDIR");
    decoded_ = File::scratch(folder != nullptr && *folder != '\0' ? folder : "/tmp");
  }
  if (auto whole = container == SF_FORMAT_MPEG ? open_mp3_of_unknown_length(path, info) : nullptr) {
    file_ = std::move(whole);
    length_ = decode_up_to(info.frames);
  }
  if (length_ <= 0) fail(Fault::data, "{} holds no samples", path.string());
  if (length_ == SF_COUNT_MAX) {
    fail(Fault::data, "{} does not say how long it is, and may be cut short; convert it to WAV",
         path.string());
  }
  if (is_cut_short(file_.get())) {
    warn(fmt::format("{} is shorter than its header says; using the {} samples that it holds",
                     path.string(), length_));
  }
}

// Decodes samples into the scratch file until it reaches `end` or the sound ends, and returns how
// many it holds.
Index AudioReader::decode_up_to(Index end) {
  // A read that runs past the end of an MP3 file may be lost, and this step divides all its frames.
  constexpr Index step = 192;
  constexpr Index steps_per_write = 128;
  std::vector<float> samples(step * steps_per_write * format_.channels);
  for (Index count = step; position_ < end && count > 0;) {
    Index held = 0;
    for (Index s = 0; s < steps_per_write && count > 0; ++s) {
      count = sf_readf_float(file_.get(), &samples[held * format_.channels], step);
      held += count;
    }
    decoded_->write(bytes_of(std::span(samples).first(held * format_.channels)));
    position_ += held;
  }
  return position_;
}

void AudioReader::read(Index first, View out) {
  const Index end = first + out.cols();
  if (!decoded_) {
    const bool is_there = first == position_ || sf_seek(file_.get(), first, SEEK_SET) == first;
    position_ = first + (is_there ? sf_readf_double(file_.get(), out.data(), out.cols()) : 0);
    if (position_ == end) return;
  } else if (position_ >= end || decode_up_to(end) >= end) {
    Eigen::MatrixXf samples(out.rows(), out.cols());
    const std::span bytes(reinterpret_cast<char*>(samples.data()), samples.size() * sizeof(float));
    if (decoded_->read_at(first * out.rows() * Index{sizeof(float)}, bytes) != std::ssize(bytes))
      fail(Fault::internal, "the decoded samples of {} cannot be read back", path_.string());
    out = samples.cast<double>();
    return;
  }
  fail(Fault::data, "{} is damaged or cut short: sample {} of its {} cannot be read",
       path_.string(), position_, length_);
}

std::unique_ptr<TableWriter> audio_writer(const Path& path, const AudioFormat& format, Index length,
                                          Notify warn) {
  return std::make_unique<AudioWriter>(path, format, length, std::move(warn));
}

}  // namespace shardgp
