#include "linalg/cores.hpp"

#include <algorithm>

#include "core/threads.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

// Below this order, sending a column takes about as long as computing it.
constexpr Index least_shared_order = 5 * Division::unit;
// In a larger group, the messages' latency outweighs what little work is left to share.
constexpr Index largest_group = 64;
// One core does this much in about half a second.
constexpr double flops_between_checks = 2e10;

Index count_of_units(Index m) { return (m + Division::unit - 1) / Division::unit; }

}  // namespace

int Cores::threads(Index m) const {
  return m < 2 * Division::unit ? 1
                                : static_cast<int>(std::min<Index>(threads_, count_of_units(m)));
}

void Cores::for_each_column(Index m, const std::function<void(Index)>& visit) const {
  constexpr Index run = 16;
  const int count = threads(m);
  on_threads(count, [&](int thread) {
    const simd::FlushSubnormals flush;
    for (Index first = thread * run; first < m; first += count * run) {
      for (Index j = first; j < std::min(m, first + run); ++j) visit(j);
    }
  });
}

Division::Division(const Cores& cores, Index m)
    : team_(cores.team_), m_(m), threads_(cores.threads(m)) {
  if (team_ != nullptr && team_->size() > 1) {
    const Index usual = m < least_shared_order ? 1 : largest_group;
    group_size_ = static_cast<int>(std::min<Index>(
        {cores.group_size_ > 0 ? cores.group_size_ : usual, team_->size(), count_of_units(m)}));
    member_ = team_->rank() % group_size_;
  }
  is_long_ = team_ != nullptr && 2 * std::pow(m, 3) > flops_between_checks;
  workers_ = Index{group_size_} * threads_;
  // Wide parts are multiplied faster, but each core needs several for the shares to be even.
  width_ =
      workers_ == 1 ? widest_part : std::clamp(m / (8 * workers_) / unit * unit, unit, widest_part);
}

// The parts are dealt forwards and then backwards, since their cost rises or falls along a
// triangle.
std::vector<Division::Part> Division::parts(Index first, Index end) const {
  std::vector<Part> found;
  while (first < end) {
    const Index number = first / width_;
    const Index turn = number % (2 * workers_);
    const auto worker = static_cast<int>(std::min(turn, 2 * workers_ - 1 - turn));
    const RowRange range{first, std::min(end, (number + 1) * width_) - first};
    found.push_back({range, worker % group_size_, worker / group_size_});
    first = range.end();
  }
  return found;
}

void Division::for_each_part(Index first, double flops, const Task& task) {
  const double allowed = flops_between_checks * static_cast<double>(workers_);
  const Index sweep = workers_ * width_;
  const auto sweeps =
      static_cast<Index>(allowed / (std::max(flops, 1.0) * static_cast<double>(sweep)));
  const Index round = is_long_ ? std::max<Index>(sweeps, 1) * sweep : m_;
  for (; first < m_; first += round) {
    if (is_long_ && unchecked_flops_ > allowed / 2) {
      team_->stop_if_asked();
      unchecked_flops_ = 0;
    }
    const Index end = std::min(m_, first + round);
    const std::vector<Part> all = parts(first, end);
    on_threads(threads_, [&](int thread) {
      const simd::FlushSubnormals flush;
      for (const Part& part : all) {
        if (part.member == member_ && part.thread == thread) task(part.range, thread);
      }
    });
    unchecked_flops_ += flops * static_cast<double>(end - first);
  }
}

void Division::share_columns(Matrix& a) const {
  if (group_size_ == 1) return;
  std::vector<Reducer::Part> messages;
  for (const auto& [range, member, thread] : parts(0, m_))
    messages.push_back({elements(columns(view(a), range.first, range.count)), member});
  team_->share_in_groups(messages, group_size_);
}

void Division::share_rows(Index first, Eigen::Ref<Matrix> block) {
  if (group_size_ == 1) return;
  const std::vector<Part> all = parts(first, first + block.rows());
  staging_.shape(block.size());
  const auto message = [&](RowRange rows) {
    return View(&staging_((rows.first - first) * block.cols()), rows.count, block.cols());
  };
  std::vector<Reducer::Part> messages;
  for (const auto& [rows, member, thread] : all) {
    if (member == member_) message(rows) = block.middleRows(rows.first - first, rows.count);
    messages.push_back({elements(message(rows)), member});
  }
  team_->share_in_groups(messages, group_size_);
  for (const auto& [rows, member, thread] : all) {
    if (member != member_) block.middleRows(rows.first - first, rows.count) = message(rows);
  }
}

// All groups have the same sums, so only the first contributes.
void Division::sum(std::span<double> values) const {
  if (group_size_ == 1) return;
  if (team_->rank() >= group_size_) std::ranges::fill(values, 0);
  const Profile::Scope scope(team_->profile(), Phase::allreduce);
  team_->sum(values);
}

bool Division::any(bool mine) const {
  return group_size_ > 1 || is_long_ ? team_->any(mine) : mine;
}

}  // namespace shardgp
