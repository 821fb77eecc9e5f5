#pragma once

#include "job/observer.hpp"
#include "series/gaps.hpp"
#include "sound/audio.hpp"
#include "tables/table.hpp"

namespace shardgp::series {

/// Where a series is, and how to read it.
struct SeriesSource {
  TableFiles files;
  Names channels;  ///< by default, all of a sound file's, or a table's last column
  Names expected;  ///< replaces that default, if the file is a table that has all these columns
  std::string time = "auto";  ///< a table's column of time stamps, or "none"
  std::optional<double> rate;
  std::string gaps;  ///< the path of the table of gaps, if any
};

/// Regularly spaced samples in one or more channels, from a sound file or a table.
class Recording {
 public:
  /// Opens a sound file or a table, and refuses uneven time stamps. Collective.
  Recording(const SeriesSource& origin, Team& team, const Observer& observer);

  /// Takes a matrix of samples × channels, with NaN for a missing sample. `rate` is 0 if it is
  /// unknown. `channels` has one name for each column, or is empty.
  Recording(Matrix samples, double rate, Names channels = {});

  [[nodiscard]] const std::string& title() const { return title_; }
  [[nodiscard]] const Names& channels() const { return names_; }
  [[nodiscard]] Index length() const { return length_; }
  /// The format's rate is 0 if the sample rate is unknown.
  [[nodiscard]] const AudioFormat& format() const { return format_; }
  /// Returns a good number of samples to `read` at a time.
  [[nodiscard]] Index samples_at_once() const;

  /// Returns samples × channels. NaN stands for a sample that is missing, in a gap, or beyond
  /// either end.
  Matrix read(RowRange range);

 private:
  void open_table(const SeriesSource& origin, Team& team, const Observer& observer);
  void settle_rows(const SeriesSource& origin, std::optional<std::size_t> time, Team& team);
  void report_omissions(const SeriesSource& origin, const Observer& observer) const;
  void choose_channels(const SeriesSource& origin, const Names& offered, Names otherwise);
  void read_audio(RowRange range, Eigen::Ref<Matrix> out);
  void read_table(RowRange range, Eigen::Ref<Matrix> out);

  std::string title_;
  std::unique_ptr<AudioReader> audio_;
  std::unique_ptr<Table> table_;
  Matrix in_memory_;           // the samples, if there is no file
  std::vector<Index> chosen_;  // indices into the file's channels or columns
  Names names_;
  Index length_ = 0;
  AudioFormat format_;
  Gaps gaps_;
};

}  // namespace shardgp::series
