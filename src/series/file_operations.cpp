#include "series/file_operations.hpp"
#include "job/run_files.hpp"
#include "series/fit.hpp"
#include "series/output.hpp"

namespace shardgp::series {
namespace {

constexpr double most_samples = 1e12;

void protect(const std::string& output, const SeriesSource& source, Team& team) {
  Names inputs = source.files.paths;
  inputs.push_back(source.gaps);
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

SavedSeries open_model(const FileRequest& request, Team& team, const Observer& observer) {
  return SavedSeries::load(
      team.from_leader([&] { return read_model(request.model, observer.warn).entries; }));
}

// Puts the model's channels in the recording's order, if the two have the same names.
void match_by_name(SavedSeries& model, const Names& names) {
  std::vector<std::size_t> positions;
  for (const std::string& name : names) {
    const auto found = find_name(model.channel_names(), name, false);
    if (!found || std::ranges::count(positions, *found) > 0) return;
    positions.push_back(*found);
  }
  std::vector<Channel> ordered;
  for (const std::size_t position : positions) ordered.push_back(model.channels[position]);
  model.channels = std::move(ordered);
}

Recording open_for(SavedSeries& model, SeriesSource source, Team& team, const Observer& observer) {
  source.expected = model.channel_names();
  Recording recording(source, team, observer);
  require_match(model, recording);
  match_by_name(model, recording.channels());
  return recording;
}

Output output_like(const Recording& recording, double otherwise_rate, const FileRequest& request,
                   const Observer& observer) {
  AudioFormat format = recording.format();
  if (format.rate == 0) format.rate = otherwise_rate;
  return {request.out, recording.channels(), format, recording.length(), observer.warn};
}

void write_signal(const Signal& signal, Output& output, const FileRequest& request, Team& team,
                  const Observer& observer) {
  output.write(signal, team);
  observer.notice(fmt::format("Wrote {} samples to {}.", signal.length, request.out));
}

}  // namespace

void impute_file(const FileRequest& request, const SeriesSource& source, const std::string& report,
                 Team& team, const Observer& observer) {
  for (const std::string& path : {request.out, report}) protect(path, source, team);
  team.leader([&] { require_distinct(report, request.out); });
  SavedSeries model = open_model(request, team, observer);
  Recording recording = open_for(model, source, team, observer);
  Output output = output_like(recording, model.rate, request, observer);

  Imputation imputation(model, recording, request.refit, team);
  if (imputation.missing_samples() == 0)
    observer.warn("no sample is missing; list the stretches to fill in --gaps");
  observer.notice(
      fmt::format("Filling {} samples of {}.", imputation.missing_samples(), recording.title()));
  write_signal(imputation.signal(), output, request, team, observer);
  if (report.empty()) return;
  imputation.write_report(report, team);
  observer.notice(fmt::format("The report is in {}.", report));
}

void denoise_file(const FileRequest& request, const FitOptions& options, Team& team,
                  const Observer& observer) {
  protect(request.out, options.source, team);
  const bool fits = request.model.empty();
  SavedSeries model = fits ? SavedSeries() : open_model(request, team, observer);
  Recording recording = fits ? Recording(options.source, team, observer)
                             : open_for(model, options.source, team, observer);
  Output output = output_like(recording, model.rate, request, observer);
  if (fits) {
    FitResult fitted = fit(options, team, observer, &recording);
    if (!fitted.finished || !fitted.model) throw Stopped();
    model = std::move(*fitted.model);
  }
  write_signal(denoised(model, recording, options.noise, request.refit, team, observer.notice),
               output, request, team, observer);
}

void synthesize_file(const FileRequest& request, double seconds, std::optional<double> rate,
                     std::uint64_t seed, Team& team, const Observer& observer) {
  protect(request.out, {}, team);
  SavedSeries model = open_model(request, team, observer);
  model.rate = rate.value_or(model.rate);
  const double samples = std::round(seconds * model.rate_or_one());
  if (samples < 1 || samples > most_samples) {
    fail(Fault::options, "--seconds {} is {:g} samples at {:g} a second; ask for 1 to {:g}",
         seconds, samples, model.rate_or_one(), most_samples);
  }
  const auto length = static_cast<Index>(samples);
  Output output(request.out, model.channel_names(),
                {model.rate, std::ssize(model.channels), model.depth}, length, observer.warn);
  write_signal(synthesized(model, length, seed), output, request, team, observer);
}

}  // namespace shardgp::series
