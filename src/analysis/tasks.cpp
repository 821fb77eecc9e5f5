#include "analysis/tasks.hpp"

#include <algorithm>

#include "core/threads.hpp"

namespace shardgp {

void ProgressLines::reach(Index done, Index all) {
  const double seconds = team_.now() - began_;
  if (seconds < due_ || done >= all) return;
  due_ = seconds + std::clamp(seconds / 2, 2.0, 30.0);
  say_(fmt::format("{}: {}% done after {:.0f} s.", activity_, 100 * done / all, seconds));
}

Matrix share_tasks(Index count, Index height, const Context& context,
                   const std::function<void(Index, View)>& task,
                   const std::function<void(Index)>& progress) {
  Team& team = context.team;
  Matrix results = Matrix::Zero(height, count);
  Index next = team.rank();
  team.work_through([&] {
    if (next >= count) return false;
    on_threads(context.threads, [&](int thread) {
      const Index own = next + Index{thread} * team.size();
      if (own < count) task(own, columns(view(results), own, 1));
    });
    next += Index{context.threads} * team.size();
    progress(std::min(next - team.rank(), count));
    return next < count;
  });
  team.sum(elements(results));
  return results;
}

}  // namespace shardgp
