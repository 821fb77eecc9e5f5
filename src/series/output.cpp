#include "series/output.hpp"

#include "writers/parallel_writer.hpp"

namespace shardgp::series {

Output::Output(const Path& path, const Names& channels, const AudioFormat& format, Index length,
               const Notify& warn)
    : width_(is_audio(path) ? 1 : 2) {
  if (is_audio(path)) {
    if (format.rate == 0) {
      fail(Fault::options, "{} needs a sample rate, and the series has none; give --rate",
           path.string());
    }
    writer_ = audio_writer(path, format, length, warn);
    return;
  }
  std::vector<OutputColumn> columns;
  for (const std::string& name : channels) {
    for (const char* moment : {"mean", "variance"})
      columns.push_back({channels.size() == 1 ? moment : name + '_' + moment});
  }
  writer_ = TableWriter::to(path, std::move(columns), warn);
}

void Output::write(const Signal& signal, Team& team) {
  write_in_rounds(signal.length, signal.stretch, team, *writer_, [&](RowRange range) {
    const std::vector<Estimates> channels = signal.at(range, width_ == 2);
    Matrix cells(width_ * std::ssize(channels), range.count);
    for (Index c = 0; c < std::ssize(channels); ++c) {
      cells.row(width_ * c) = channels[c].mean;
      if (width_ == 2) cells.row(2 * c + 1) = channels[c].variance;
    }
    return cells;
  });
}

}  // namespace shardgp::series
