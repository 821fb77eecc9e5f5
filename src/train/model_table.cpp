#include "train/model_table.hpp"

namespace shardgp {

ModelTable::ModelTable(const TableFiles& files, const SavedModel& model, bool with_targets,
                       Team& team, const Notify& warn)
    : model_(model), table_(files, team), selection_(match_columns(table_, model, with_targets)) {
  const std::string& noise = model.spec().target.noise_column;
  if (!noise.empty() && selection_.placements[0].noise == Placement::absent) {
    warn(
        fmt::format("{} has no column {}, so every row gets the training rows' mean noise variance",
                    title(), shown(noise)));
  }
  table_.count_rows(team);
}

const Chunk& ModelTable::read(RowRange range) {
  table_.read(range.first, range.count, selection_.fields, chunk_, words_);
  check_targets(chunk_, selection_, model_, table_, words_);
  return chunk_;
}

}  // namespace shardgp
