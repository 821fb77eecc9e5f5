#include "series/tasks.hpp"

#include <cmath>

#include "files/replacement.hpp"
#include "job/run_files.hpp"
#include "model/saved_model.hpp"
#include "series/denoise.hpp"
#include "series/fit.hpp"
#include "series/options.hpp"
#include "series/output.hpp"
#include "series/report.hpp"
#include "series/synthesize.hpp"

namespace shardgp::series {
namespace {

constexpr double most_samples = 1e12;

void protect(const std::string& output, const SeriesSource& origin, Team& team) {
  Names inputs = origin.files.paths;
  inputs.push_back(origin.gaps);
  team.leader([&] { check_output(output, inputs); });
}

void require_distinct(const Path& report, const Path& out) {
  std::error_code ignored;
  const auto resolved = [&](const Path& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  };
  if (!report.empty() && !is_stream(out) && resolved(report) == resolved(out))
    fail(Fault::options, "--report and --out are the same file; choose another name");
}

SavedSeries open_model(const Task& task, Team& team, const Observer& observer) {
  return SavedSeries::load(
      team.from_leader([&] { return read_model(task.model, observer.warn).entries; }));
}

Recording open_for(const SavedSeries& model, SeriesSource origin, Team& team,
                   const Observer& observer) {
  for (const Channel& channel : model.channels) origin.expected.push_back(channel.name);
  Recording recording(origin, team, observer.warn);
  if (recording.channels().size() != model.channels.size()) {
    fail(Fault::data,
         "{} gives the channels {}, but the model has {}; choose as many with --target",
         recording.title(), some_of(recording.channels()), some_of(origin.expected));
  }
  const double rate = recording.format().rate;
  if (rate > 0 && model.rate > 0 && std::abs(rate / model.rate - 1) > 1e-3) {
    fail(Fault::data,
         "{} has {:g} samples a second, but the model has {:g}; fit a model to it, or correct it "
         "with --rate",
         recording.title(), rate, model.rate);
  }
  return recording;
}

Output output_like(const Recording& recording, double otherwise_rate, const Task& task,
                   const Observer& observer) {
  AudioFormat format = recording.format();
  if (format.rate == 0) format.rate = otherwise_rate;
  return {task.out, recording.channels(), format, recording.length(), observer.warn};
}

void say_written(const Task& task, Index samples, const Observer& observer) {
  observer.notice(fmt::format("Wrote {} samples to {}.", samples, task.out));
}

}  // namespace

void impute(const Task& task, const std::string& report_path, Team& team,
            const Observer& observer) {
  const SeriesSource origin = read_fit_options(task.fit).origin;
  for (const std::string& path : {task.out, report_path}) protect(path, origin, team);
  team.leader([&] { require_distinct(report_path, task.out); });
  SavedSeries model = open_model(task, team, observer);
  Recording recording = open_for(model, origin, team, observer);
  Output output = output_like(recording, model.rate, task, observer);
  if (model.rate == 0) model.rate = recording.format().rate;

  const std::vector<Gaps> missing = find_missing(recording, team);
  std::vector<Imputer> imputers;
  Index absent = 0;
  for (const Gaps& gaps : missing) {
    imputers.emplace_back(model, std::ssize(imputers), recording, gaps, task.refit);
    for (const RowRange& run : gaps.runs()) absent += run.count;
  }
  if (absent == 0) observer.warn("no sample is missing; list the stretches to fill in --gaps");
  observer.notice(fmt::format("Filling {} samples of {}.", absent, recording.title()));
  const auto surveys = report_path.empty() ? std::vector<ChannelStatistics>()
                                           : survey(recording, model.layout, team);

  output.write(recording.samples_at_once() / 2, team, [&](RowRange range) {
    const Matrix samples = recording.read(range);
    std::vector<Estimates> channels;
    for (Index c = 0; c < samples.cols(); ++c)
      channels.push_back(imputers[c].complete(range, samples.col(c)));
    return channels;
  });
  say_written(task, recording.length(), observer);
  if (report_path.empty()) return;
  team.leader([&] {
    std::vector<ChannelFill> repairs;
    for (std::size_t c = 0; c < missing.size(); ++c)
      repairs.push_back({surveys[c], missing[c], imputers[c]});
    replace_text(report_path, report(model, recording, repairs));
  });
  observer.notice(fmt::format("The report is in {}.", report_path));
}

void denoise(const Task& task, Team& team, const Observer& observer) {
  OptionMap settings = task.fit;
  settings.try_emplace("noise", "floor");
  const FitOptions options = read_fit_options(settings);
  protect(task.out, options.origin, team);
  SavedSeries model = task.model.empty() ? SavedSeries() : open_model(task, team, observer);
  Recording recording = task.model.empty() ? Recording(options.origin, team, observer.warn)
                                           : open_for(model, options.origin, team, observer);
  Output output = output_like(recording, model.rate, task, observer);
  if (task.model.empty()) {
    Fit fitted = fit(settings, team, observer, &recording);
    if (!fitted.outcome.finished || !fitted.model) throw Stopped();
    model = std::move(*fitted.model);
  }

  const std::vector<ChannelStatistics> surveys = survey(recording, model.layout, team);
  std::vector<Denoiser> denoisers;
  for (Index c = 0; c < std::ssize(surveys); ++c) {
    const double deviation = options.noise.deviation.value_or(
        options.noise.is_learned ? model.noise_deviation(c)
                                 : surveys[c].level.scale * std::sqrt(surveys[c].noise_floor));
    observer.notice(fmt::format("The noise in {} has the standard deviation {:.4g}.",
                                shown(recording.channels()[c]), deviation));
    denoisers.emplace_back(model, c, recording.length(), deviation * deviation, task.refit);
  }
  output.write(recording.samples_at_once(), team, [&](RowRange range) {
    const Matrix samples = recording.read(denoisers.front().support(range));
    std::vector<Estimates> channels;
    for (Index c = 0; c < samples.cols(); ++c)
      channels.push_back(denoisers[c].signal(range, samples.col(c)));
    return channels;
  });
  say_written(task, recording.length(), observer);
}

void synthesize(const Task& task, double seconds, Team& team, const Observer& observer) {
  const FitOptions options = read_fit_options(task.fit);
  protect(task.out, options.origin, team);
  SavedSeries model = open_model(task, team, observer);
  model.rate = options.origin.rate.value_or(model.rate);
  const double samples = std::round(seconds * model.rate_or_one());
  if (samples < 1 || samples > most_samples) {
    fail(Fault::options, "--seconds {} is {:g} samples at {:g} a second; ask for 1 to {:g}",
         seconds, samples, model.rate_or_one(), most_samples);
  }
  const auto length = static_cast<Index>(samples);
  Names names;
  for (const Channel& channel : model.channels) names.push_back(channel.name);
  Output output(task.out, names, {model.rate, std::ssize(names), model.depth}, length,
                observer.warn);

  std::vector<Synthesizer> sources;
  Index size = Index{1} << 16;
  for (Index c = 0; c < std::ssize(names); ++c)
    size = std::max(size, sources.emplace_back(model, c, options.run.seed).segment_length());
  output.write(size, team, [&](RowRange range) {
    std::vector<Estimates> channels;
    channels.reserve(sources.size());
    for (Synthesizer& source : sources)
      channels.push_back({source.draw(range), Vector::Zero(range.count)});
    return channels;
  });
  say_written(task, length, observer);
}

}  // namespace shardgp::series
