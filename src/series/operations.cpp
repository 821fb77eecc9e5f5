#include "series/operations.hpp"
#include "files/replacement.hpp"
#include "series/denoise.hpp"
#include "series/report.hpp"
#include "series/synthesize.hpp"

namespace shardgp::series {

std::vector<Estimates> Signal::at(RowRange range, bool needs_variances) const {
  std::vector<Estimates> channels = compute(range);
  for (const auto& [mean, variance] : channels) {
    if (mean.allFinite() && (!needs_variances || variance.allFinite())) continue;
    fail(Fault::data,
         "the model breaks down between samples {} and {}; look for extreme values there, or fit "
         "a model to this recording",
         range.first, range.end() - 1);
  }
  return channels;
}

void require_match(const SavedSeries& model, const Recording& recording) {
  if (recording.channels().size() != model.channels.size()) {
    fail(Fault::data,
         "{} gives the channels {}, but the model has {}; choose as many with --target",
         recording.title(), some_of(recording.channels()), some_of(model.channel_names()));
  }
  const double rate = recording.format().rate;
  if (rate > 0 && model.rate > 0 && std::abs(rate / model.rate - 1) > 1e-3) {
    fail(Fault::data,
         "{} has {:g} samples a second, but the model has {:g}; fit a model to it, or correct it "
         "with --rate",
         recording.title(), rate, model.rate);
  }
}

Imputation::Imputation(SavedSeries model, Recording& recording, bool refit, Team& team)
    : model_(std::move(model)), recording_(recording), missing_(find_missing(recording, team)) {
  if (model_.rate == 0) model_.rate = recording.format().rate;
  for (const Gaps& gaps : missing_)
    imputers_.emplace_back(model_, std::ssize(imputers_), recording, gaps, refit);
}

Index Imputation::missing_samples() const {
  Index count = 0;
  for (const Gaps& gaps : missing_) {
    for (const RowRange& run : gaps.runs()) count += run.count;
  }
  return count;
}

Signal Imputation::signal() {
  const auto compute = [this](RowRange range) {
    const Matrix samples = recording_.read(range);
    std::vector<Estimates> channels;
    for (Index c = 0; c < samples.cols(); ++c)
      channels.push_back(imputers_[c].complete(range, samples.col(c)));
    return channels;
  };
  return {recording_.length(), recording_.samples_at_once() / 2, compute};
}

void Imputation::write_report(const Path& path, Team& team) {
  const std::vector<ChannelStatistics> statistics = survey(recording_, model_.layout, team);
  team.leader([&] {
    std::vector<ChannelFill> channels;
    for (std::size_t c = 0; c < missing_.size(); ++c)
      channels.push_back({statistics[c], missing_[c], imputers_[c]});
    replace_text(path, report(model_, recording_, channels));
  });
}

Signal denoised(const SavedSeries& model, Recording& recording, const Noise& noise, bool refit,
                Team& team, const Notify& notice) {
  const std::vector<ChannelStatistics> statistics = survey(recording, model.layout, team);
  const auto denoisers = std::make_shared<std::vector<Denoiser>>();
  for (Index c = 0; c < std::ssize(statistics); ++c) {
    const double floor = statistics[c].level.scale * std::sqrt(statistics[c].noise_floor);
    const double deviation =
        noise.deviation.value_or(noise.is_learned ? model.noise_deviation(c) : floor);
    notice(fmt::format("The noise in {} has a standard deviation of {:.4g}.",
                       shown(recording.channels()[c]), deviation));
    denoisers->emplace_back(model, c, recording.length(), deviation * deviation, refit);
  }
  const auto compute = [denoisers, &recording](RowRange range) {
    const Matrix samples = recording.read(denoisers->front().support(range));
    std::vector<Estimates> channels;
    for (Index c = 0; c < samples.cols(); ++c)
      channels.push_back((*denoisers)[c].signal(range, samples.col(c)));
    return channels;
  };
  return {recording.length(), recording.samples_at_once(), compute};
}

Signal synthesized(const SavedSeries& model, Index length, std::uint64_t seed) {
  const auto sources = std::make_shared<std::vector<Synthesizer>>();
  Index stretch = Index{1} << 16;
  for (Index c = 0; c < std::ssize(model.channels); ++c)
    stretch = std::max(stretch, sources->emplace_back(model, c, seed).segment_length());
  const auto compute = [sources](RowRange range) {
    std::vector<Estimates> channels;
    for (Synthesizer& source : *sources)
      channels.push_back({source.draw(range), Vector::Zero(range.count)});
    return channels;
  };
  return {length, stretch, compute};
}

}  // namespace shardgp::series
