#include "data/batches.hpp"

#include <algorithm>

namespace shardgp {
namespace {

// Returns an upper bound on the number of rows that a step draws from this shard. The margin is
// there because a stratum may straddle each end of the shard.
Index rows_a_step(const Shard& shard, const Sampler& sampler, Index step) {
  const double share =
      static_cast<double>(shard.range().count) / static_cast<double>(shard.table_rows());
  return static_cast<Index>(share * static_cast<double>(sampler.batch_size(step))) + 3;
}

}  // namespace

Batches::Batches(const Shard& shard, Sampler sampler, Index bytes, Index last_step)
    : shard_(shard),
      sampler_(sampler),
      all_(shard),
      window_rows_(bytes / (2 * (shard.width() + 2) * Index{sizeof(double)})),
      last_step_(last_step) {}

Rows& Batches::at(Index step) {
  if (sampler_.takes_all()) return all_;
  step_ = step;
  sampler_.draw(step, shard_.range(), picks_);
  return *this;
}

const Chunk* Batches::next() {
  const Index count = std::min(rows_per_chunk(shard_.width()), std::ssize(picks_) - done_);
  if (count == 0) return nullptr;
  const bool ready = !shard_.is_streamed() || window_is_ready();
  chunk_.shape(shard_.width(), ready ? count : 0);
  for (Index i = 0; i < chunk_.count(); ++i, ++done_) {
    chunk_.number[i] = picks_[done_].row;
    chunk_.weight(i) = picks_[done_].weight;
    View row = columns(*chunk_.cells, i, 1);
    if (shard_.is_streamed()) {
      row = (*current_.cells).col(current_.starts[step_ - current_.first_step] + done_);
    } else {
      shard_.read(picks_[done_].row, row);
    }
  }
  return &chunk_;
}

bool Batches::window_is_ready() {
  while (step_ < current_.first_step || step_ >= current_.end_step()) {
    if (!gathering_.valid()) start_gathering(step_);
    if (gathering_.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
      return false;
    gathering_.get();
    std::swap(current_, ahead_);
    const bool hit = step_ >= current_.first_step && step_ < current_.end_step();
    if (hit && current_.end_step() < last_step_) start_gathering(current_.end_step());
  }
  return true;
}

void Batches::start_gathering(Index first_step) {
  constexpr Index most_steps = 16384;
  Index end_step = first_step + 1;
  Index rows = rows_a_step(shard_, sampler_, first_step);
  for (; end_step < std::min(first_step + most_steps, last_step_); ++end_step) {
    const Index more = rows_a_step(shard_, sampler_, end_step);
    if (rows + more > window_rows_) break;
    rows += more;
  }
  gathering_ =
      std::async(std::launch::async, [=, this] { gather(first_step, end_step, rows, ahead_); });
}

void Batches::gather(Index first_step, Index end_step, Index most_rows, Window& window) const {
  window.first_step = first_step;
  window.starts.clear();
  window.wanted.clear();
  window.wanted.reserve(most_rows);
  std::vector<WeightedRow> picks;
  for (Index step = first_step; step < end_step && !cancelled_; ++step) {
    window.starts.push_back(std::ssize(window.wanted));
    sampler_.draw(step, shard_.range(), picks);
    for (const WeightedRow& pick : picks)
      window.wanted.emplace_back(pick.row, window.wanted.size());
  }
  std::ranges::sort(window.wanted);

  View cells = window.cells.shape(shard_.width(), std::max(most_rows, std::ssize(window.wanted)));
  Buffer block;
  RowRange held;
  for (const auto& [row, place] : window.wanted) {
    if (row >= held.end()) {
      if (cancelled_) return;
      held = {row, std::min(rows_per_chunk(shard_.width()) / 4, shard_.range().end() - row)};
      shard_.read(held.first, block.shape(shard_.width(), held.count));
    }
    cells.col(place) = (*block).col(row - held.first);
  }
}

}  // namespace shardgp
