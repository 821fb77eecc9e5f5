#include "series/report.hpp"

#include <algorithm>
#include <cmath>

#include "plot/page.hpp"

namespace shardgp::series {
namespace {

using plot::Chart;
using plot::Values;
using plot::values;

constexpr Index most_gaps = 100;  // per channel
constexpr Index most_points = 1200;
constexpr Index longest_whole = 4 * most_points;  // Only the start of a longer gap is shown.
constexpr int width = 980;

// Returns the expectation of Welch's estimate under the model, in the same bins as
// `ChannelStatistics::power`.
Eigen::ArrayXd expected_power(const SavedSeries& model, const Channel& channel) {
  const Index pair = model.layout.pair();
  SpectralMixture mixture(model.layout);
  const Vector covariance =
      mixture.covariance(mixture.parameters().constrain(channel.theta), 0, pair);
  return even_transform(covariance.cwiseProduct(hann_correlation(pair)), pair).max(0) /
         static_cast<double>(model.layout.block);
}

void add_spectrum(plot::Page& page, const SavedSeries& model, const Channel& channel,
                  const ChannelStatistics& survey) {
  // The two lowest bins are left out, because they hold the pairs' means.
  const Index bins = model.layout.block - 1;
  const double bin_width = model.rate_or_one() / static_cast<double>(model.layout.pair());
  const auto decibels = [&](const Eigen::ArrayXd& power, double scale) -> Eigen::ArrayXd {
    return 10 * (power.tail(bins) / bin_width).log10() + 20 * std::log10(scale);
  };
  const Eigen::ArrayXd found = decibels(survey.power, survey.level.scale);
  const Eigen::ArrayXd expected = decibels(expected_power(model, channel), channel.level.scale);
  const Values frequencies =
      values(Vector(bin_width * Vector::LinSpaced(bins, 2, static_cast<double>(bins + 1))));
  Chart chart({model.rate > 0 ? "frequency, Hz" : "frequency, cycles per sample"},
              {"power density, dB"}, width, 300);
  chart.line(frequencies, values(found), {plot::grey, "recording"})
      .line(frequencies, values(expected), {plot::blue, "model"});
  const double apart = (found - expected).abs().mean();
  if (!std::isfinite(apart))
    return page.paragraph({"No spectrum is shown, because this channel varies too little."});
  page.figure("Spectrum", chart,
              {fmt::format("The mean absolute difference between the model's spectrum and the "
                           "recording's is {:.2f} dB.",
                           apart),
               apart < 3 ? plot::Tone::good : plot::Tone::note});
}

void add_gap(plot::Page& page, const SavedSeries& model, Recording& recording, Index channel,
             RowRange gap, Imputer& imputer) {
  const Index margin = std::clamp<Index>(gap.count, 32, model.layout.pair());
  const Index span = gap.count > longest_whole ? longest_whole : gap.count + margin;
  const RowRange range = overlap({gap.first - margin, margin + span}, {0, recording.length()});
  const Vector given = recording.read(range).col(channel);
  const Estimates filled = imputer.complete(range, given);

  Values times, observed, mean, low, high;
  const auto is_missing = [&](Index i) {
    return std::isnan(given[std::clamp<Index>(i, 0, range.count - 1)]);
  };
  for (Index i = 0; i < range.count; i += 1 + range.count / most_points) {
    const bool borders = is_missing(i - 1) || is_missing(i) || is_missing(i + 1);
    const double reach = 1.959963984540054 * std::sqrt(filled.variance[i]);
    times.push_back(static_cast<double>(range.first + i) / model.rate_or_one());
    observed.push_back(given[i]);
    mean.push_back(borders ? filled.mean[i] : NAN);
    low.push_back(mean.back() - reach);
    high.push_back(mean.back() + reach);
  }
  Chart chart({model.rate > 0 ? "time, s" : "sample"}, {"value"}, width, 220);
  chart.band(times, low, high, {plot::blue, "95% band"})
      .line(times, observed, {plot::grey, "recording"})
      .line(times, mean, {plot::blue, "posterior mean"});
  page.figure(
      fmt::format("Samples {} to {}", gap.first, gap.end() - 1), chart,
      {fmt::format("The largest posterior standard deviation of a filled sample is {:.3g}, in the "
                   "data's units.{}",
                   std::sqrt(filled.variance.maxCoeff()),
                   range.end() < gap.end() ? " Only the start of this gap is shown." : "")});
}

}  // namespace

std::string report(const SavedSeries& model, Recording& recording,
                   const std::vector<ChannelFill>& channels) {
  plot::Page page("Filled gaps in " + Path(recording.title()).filename().string());
  for (Index c = 0; c < std::ssize(channels); ++c) {
    const auto& [survey, missing, imputer] = channels[c];
    std::vector<RowRange> gaps = missing.runs();
    page.section(recording.channels()[c]);
    page.paragraph({fmt::format(
        "{} of {} samples are missing, in {} gap{}.{}", recording.length() - survey.present,
        recording.length(), gaps.size(), gaps.size() == 1 ? "" : "s",
        std::ssize(gaps) > most_gaps ? fmt::format(" The {} longest gaps are shown.", most_gaps)
                                     : "")});
    add_spectrum(page, model, model.channels[c], survey);

    std::ranges::stable_sort(gaps, std::greater(), &RowRange::count);
    gaps.resize(std::min(most_gaps, std::ssize(gaps)));
    std::ranges::sort(gaps, {}, &RowRange::first);
    for (const RowRange& gap : gaps) add_gap(page, model, recording, c, gap, imputer);
  }
  return page.html();
}

}  // namespace shardgp::series
