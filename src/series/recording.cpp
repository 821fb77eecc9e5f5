#include "series/recording.hpp"

#include <algorithm>
#include <cmath>

#include "core/name_patterns.hpp"
#include "series/time_stamps.hpp"

namespace shardgp::series {

Recording::Recording(const SeriesSource& origin, Team& team, const Observer& observer) {
  const Notify& warn = observer.warn;
  const Names& paths = origin.files.paths;
  if (paths.empty()) fail(Fault::options, "--data is missing; name a sound file or a table");
  title_ = paths.front();
  if (is_audio(title_)) {
    team.each([&] { audio_ = std::make_unique<AudioReader>(title_, warn); });
    format_ = audio_->format();
    length_ = audio_->length();
    Names all;
    for (Index c = 0; c < format_.channels; ++c) all.push_back(fmt::format("channel{}", c + 1));
    choose_channels(origin, all, all);
  } else {
    open_table(origin, team, observer);
  }
  format_.channels = std::ssize(names_);
  format_.rate = origin.rate.value_or(format_.rate);
  if (!origin.gaps.empty()) gaps_ = read_gaps(origin.gaps, length_, team, warn);
}

Recording::Recording(Matrix samples, double rate, Names channels)
    : title_("the series"),
      in_memory_(std::move(samples)),
      names_(std::move(channels)),
      length_(in_memory_.rows()),
      format_{rate, in_memory_.cols()} {
  if (in_memory_.size() == 0) fail(Fault::data, "the series has no samples");
  if (Index at = 0; in_memory_.array().isInf().rowwise().any().cast<int>().maxCoeff(&at) > 0)
    fail(Fault::data, "sample {} of the series is infinite; make it NaN if it is missing", at);
  for (Index c = std::ssize(names_) + 1; c <= format_.channels; ++c)
    names_.push_back(fmt::format("channel{}", c));
}

void Recording::open_table(const SeriesSource& origin, Team& team, const Observer& observer) {
  table_ = std::make_unique<Table>(origin.files, team);
  table_->count_rows(team);
  const Names names = table_->names();
  const auto time = find_time_column(*table_, origin.time, origin.channels, team);
  const bool time_is_last = time == names.size() - 1 && names.size() > 1;
  choose_channels(origin, names, {std::to_string(names.size() - (time_is_last ? 1 : 0))});
  for (const Index column : chosen_) table_->require_unique(column);
  settle_rows(origin, time, team);
  length_ = table_->rows();
  report_omissions(origin, observer);
  if (!time) return;
  const bool in_seconds = table_->content(*time) != Content::times && !origin.rate;
  observer.notice(
      fmt::format("The time stamps are in column {}{}.",
                  names[*time].empty() ? std::to_string(*time + 1) : shown(names[*time]),
                  in_seconds ? ", and its plain numbers count as seconds" : ""));
}

// Decides whether empty rows are missing samples, and finds the sample rate. They are, unless the
// time stamps are evenly spaced without them, as they are around a spreadsheet's empty rows.
void Recording::settle_rows(const SeriesSource& origin, std::optional<std::size_t> time,
                            Team& team) {
  const auto count_empty_rows_too = [&] {
    if (table_->omissions().notices.empty()) return false;
    TableFiles files = origin.files;
    files.reading.keeps_empty_rows = true;
    auto whole = std::make_unique<Table>(files, team);
    whole->count_rows(team);
    if (whole->rows() == table_->rows()) return false;
    table_ = std::move(whole);
    return true;
  };
  if (!time) {
    count_empty_rows_too();
    return;
  }
  try {
    format_.rate = sampling_rate(*table_, *time, team);
  } catch (const Error& error) {  // all ranks throw together
    if (error.fault() != Fault::data || !count_empty_rows_too()) throw;
    format_.rate = sampling_rate(*table_, *time, team);
  }
}

void Recording::report_omissions(const SeriesSource& origin, const Observer& observer) const {
  const Omissions omissions = table_->omissions();
  for (const std::string& notice : omissions.notices) observer.notice(notice);
  for (const std::string& warning : omissions.warnings) observer.warn(warning);
  for (const UnreadableColumn& column : omissions.unreadable) {
    if (column.is_last && origin.channels.empty() && names_ != origin.expected) {
      fail(Fault::data,
           "{}: the column {} might be the series, but it cannot be read, because {}; name another "
           "with --target",
           title_, shown(column.name), column.cause);
    }
    observer.notice(
        fmt::format("The column {} cannot be read, because {}.", shown(column.name), column.cause));
  }
}

void Recording::choose_channels(const SeriesSource& origin, const Names& offered, Names otherwise) {
  const auto is_offered = [&](const std::string& name) {
    return find_name(offered, name, false).has_value();
  };
  // A table may have columns that the model does not use, but a sound file's channels are all taken
  // unless `--target` chooses among them.
  if (!audio_ && !origin.expected.empty() && std::ranges::all_of(origin.expected, is_offered))
    otherwise = origin.expected;
  for (const std::string& wanted : origin.channels.empty() ? otherwise : origin.channels) {
    const auto exact = find_name(offered, wanted, true);
    const std::vector<std::size_t> found =
        exact ? std::vector{*exact} : match_names(offered, wanted);
    if (found.empty()) {
      fail(Fault::options, "--target: {} has no {} {}{}; it has {}", title_,
           audio_ ? "channel" : "column", shown(wanted), did_you_mean(wanted, offered),
           some_of(offered));
    }
    for (const std::size_t column : found) {
      if (std::ranges::count(chosen_, column) > 0)
        fail(Fault::options, "--target names {} twice; keep one", shown(offered[column]));
      chosen_.push_back(static_cast<Index>(column));
      names_.push_back(offered[column]);
    }
  }
}

Index Recording::samples_at_once() const {
  return std::max<Index>(4096, (Index{1} << 16) / format_.channels);
}

Matrix Recording::read(RowRange range) {
  Matrix samples = Matrix::Constant(range.count, format_.channels, NAN);
  // Gaps are never read, so that nothing in them can matter.
  for (const RowRange& part : gaps_.around(overlap(range, {0, length_}))) {
    auto out = samples.middleRows(part.first - range.first, part.count);
    if (audio_) {
      read_audio(part, out);
    } else if (table_) {
      read_table(part, out);
    } else {
      out = in_memory_.middleRows(part.first, part.count);
    }
  }
  return samples;
}

void Recording::read_audio(RowRange range, Eigen::Ref<Matrix> out) {
  Matrix all(audio_->format().channels, range.count);
  audio_->read(range.first, view(all));
  out = all(chosen_, Eigen::indexing::all).transpose();
  if (Index at = 0; out.array().isInf().rowwise().any().cast<int>().maxCoeff(&at) > 0) {
    fail(Fault::data, "sample {} of {} is infinite; list it in --gaps", range.first + at, title_);
  }
}

void Recording::read_table(RowRange range, Eigen::Ref<Matrix> out) {
  std::vector<Field> fields;
  for (const Index column : chosen_)
    fields.push_back({.column = static_cast<std::size_t>(column), .gaps = true});
  Chunk chunk;
  LabelCodes words;
  table_->read(range.first, range.count, fields, chunk, words);
  out = (*chunk.cells).transpose();
}

}  // namespace shardgp::series
