#include "shardgp/series.hpp"
#include "api/monitored_call.hpp"
#include "core/json.hpp"
#include "job/run_files.hpp"
#include "linalg/simd.hpp"
#include "series/fit.hpp"
#include "series/operations.hpp"

namespace shardgp {

struct SeriesModel::Parts : series::SavedSeries {};

namespace {

series::Recording recording_for(const series::SavedSeries& model, const MatrixRef& samples) {
  if (samples.cols() != std::ssize(model.channels)) {
    fail(Fault::data, "the series has {}, but the model has {}; each row must be one sample",
         count_of(samples.cols(), "column"), count_of(std::ssize(model.channels), "channel"));
  }
  return {samples, model.rate};
}

void check_channel_names(const Names& names, Index channels) {
  if (!names.empty() && std::ssize(names) != channels) {
    fail(Fault::options, "the option target gives {}, but the series has {}",
         count_of(std::ssize(names), "name"), count_of(channels, "channel"));
  }
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1)
      fail(Fault::data, "two channels are called {}; rename one", shown(name));
  }
}

// Computes all of `signal`. The variances are left out if their matrix is empty.
void copy_signal(const series::Signal& signal, Team& team, View means, View variances) {
  work_in_parts({0, signal.length}, signal.stretch, team, [&](RowRange range) {
    const std::vector<series::Estimates> channels = signal.at(range);
    for (Index c = 0; c < means.cols(); ++c) {
      means.col(c).segment(range.first, range.count) = channels[c].mean;
      if (variances.size() > 0)
        variances.col(c).segment(range.first, range.count) = channels[c].variance;
    }
    return true;
  });
}

}  // namespace

SeriesModel SeriesModel::fit(const MatrixRef& series, const Options& options,
                             const Monitor& monitor, Reducer* ranks) {
  MonitoredCall call(options, monitor, ranks);
  refuse_file_options(
      options, {"data", "gaps", "time", "delimiter", "decimal", "header", "datasets", "missing"});
  const series::FitOptions parsed = series::read_fit_options(options);
  std::optional<series::SavedSeries> model;
  call.run([&] {
    Matrix samples = series;
    if (!call.team().all_equal(hash_bytes(bytes_of(samples), samples.cols())))
      fail(Fault::data, "the ranks passed different series; each must pass the whole series");
    if (samples.cols() > samples.rows()) {
      fail(Fault::data, "the series has {} and {}; each row must be one sample",
           count_of(samples.rows(), "row"), count_of(samples.cols(), "column"));
    }
    check_channel_names(parsed.source.channels, samples.cols());
    series::Recording recording(std::move(samples), parsed.source.rate.value_or(0),
                                parsed.source.channels);
    series::FitResult result = series::fit(parsed, call.team(), call.observer(), &recording);
    if (result.finished || result.steps > 0) model = std::move(result.model);
  });
  if (!model) fail(Fault::data, "the fit stopped before its first step");
  return SeriesModel(std::make_shared<const Parts>(Parts{std::move(*model)}));
}

SeriesModel SeriesModel::load(const std::filesystem::path& path) {
  simd::limit_target_from_environment();
  const Archive archive = read_model(path, [](const std::string&) {});
  return SeriesModel(
      std::make_shared<const Parts>(Parts{series::SavedSeries::load(archive.entries)}));
}

void SeriesModel::save(const std::filesystem::path& path) const {
  write_archive(path, "model", parts_->save());
}

bool SeriesModel::finished() const { return parts_->channels.front().objective.has_value(); }

Index SeriesModel::channels() const { return std::ssize(parts_->channels); }

std::string SeriesModel::description() const { return json_text(series::describe(*parts_)); }

void SeriesModel::fill_imputed(const MatrixRef& series, const Options& options,
                               const Monitor& monitor, SeriesEstimate& out) const {
  const OptionTable table = {series::refit_option(), series::report_option()};
  const OptionReader given(table, options);
  const std::string report = given("report").text();
  check_output(report, {});
  MonitoredCall call(options, monitor, nullptr);
  call.run([&] {
    series::Recording recording = recording_for(*parts_, series);
    series::Imputation imputation(*parts_, recording, given("refit").flag(), call.team());
    copy_signal(imputation.signal(), call.team(), view(out.mean), view(out.variance));
    if (!report.empty()) imputation.write_report(report, call.team());
  });
}

void SeriesModel::fill_denoised(const MatrixRef& series, const Options& options,
                                const Monitor& monitor, SeriesEstimate& out) const {
  const OptionTable table = {series::noise_option("floor"), series::refit_option()};
  const OptionReader given(table, options);
  MonitoredCall call(options, monitor, nullptr);
  call.run([&] {
    series::Recording recording = recording_for(*parts_, series);
    copy_signal(series::denoised(*parts_, recording, series::read_noise(given),
                                 given("refit").flag(), call.team(), call.observer().notice),
                call.team(), view(out.mean), view(out.variance));
  });
}

void SeriesModel::fill_synthesized(std::uint64_t seed, Matrix& out) const {
  Reducer alone;
  Team team(alone);
  copy_signal(series::synthesized(*parts_, out.rows(), seed), team, view(out), {nullptr, 0, 0});
}

}  // namespace shardgp
