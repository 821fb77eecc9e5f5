#pragma once

#include <cmath>
#include <exception>
#include <functional>
#include <optional>

#include "core/bytes.hpp"
#include "core/profile.hpp"
#include "core/rows.hpp"
#include "core/state_dict.hpp"
#include "shardgp/reducer.hpp"

namespace shardgp {

/// A callback that returns whether this rank has been asked to stop. It is polled, so it must be
/// cheap.
using Stop = std::function<bool()>;

/// Thrown on all ranks at once when they abandon unfinished work at a stop request.
struct Stopped : std::exception {};

/// Coordinates the ranks of one job, so that an error or a stop request on any rank reaches all.
///
/// Long work is done in time slices of a fraction of a second. After each slice the ranks
/// synchronise by summing a control word, whose flags report unfinished work, an error, a stop
/// request and a checkpoint request. The slices affect only when the ranks synchronise, never what
/// they compute.
class Team {
 public:
  /// A callback that does a small piece of this rank's work and returns whether any is left.
  using Work = std::function<bool()>;

  /// A collective operation. It takes a message from rank 0, and returns its result there.
  using Errand = std::function<std::string(const std::string&)>;

  /// The number of elements that `sum_after` needs at the end of its buffer for the control word.
  static constexpr Index control_size = 4;

  explicit Team(Reducer& reducer, Stop stop = {}) : reducer_(reducer), stop_(std::move(stop)) {}

  [[nodiscard]] int rank() const { return reducer_.rank(); }
  [[nodiscard]] int size() const { return reducer_.size(); }
  [[nodiscard]] bool leads() const { return rank() == 0; }
  [[nodiscard]] double now() const { return reducer_.now(); }

  [[nodiscard]] Reducer& reducer() const { return reducer_; }
  [[nodiscard]] const Stop& stop() const { return stop_; }

  /// Runs `action` on every rank. If it throws on any, the error of the lowest failing rank is
  /// thrown on all. `action` itself must not communicate.
  void each(const std::function<void()>& action);
  /// The same, for an `action` that communicates. It may throw an `Error` on only some ranks, but
  /// not while the others still expect a message from them.
  void together(const std::function<void()>& action);
  /// Runs `action` on rank 0 alone. If it throws, the error is thrown on all ranks.
  void leader(const std::function<void()>& action);
  /// The same, for an `action` that needs the other ranks now and then. Each time that it calls its
  /// argument, all ranks run `errand` with that message.
  void leader(const std::function<void(const Errand&)>& action, const Errand& errand);
  /// Runs `make` on rank 0 alone, and returns its result or throws its error on all ranks.
  StateDict from_leader(const std::function<StateDict()>& make);

  /// Calls `work` on every rank until none is left. Throws on all ranks if any rank fails, and
  /// throws `Stopped` if a stop request arrives while work remains.
  void work_through(const Work& work);
  /// Runs `work` as `work_through` does, then calls `pack` to fill `buffer`, and sums `buffer` over
  /// the ranks. Work that fits into one time slice is never abandoned, and costs one allreduce. If
  /// the last such work took longer, the control word travels alone until this work is done.
  void sum_after(const Work& work, const std::function<void()>& pack, Vector& buffer);
  /// Throws `Stopped` if any rank has been asked to stop.
  void stop_if_asked();

  void sum(std::span<double> values) { reducer_.sum(values); }
  [[nodiscard]] Index total(Index mine) {
    auto all = static_cast<double>(mine);
    sum({&all, 1});
    return static_cast<Index>(all);
  }
  /// Returns whether `mine` is true on any rank.
  [[nodiscard]] bool any(bool mine) { return total(mine ? 1 : 0) > 0; }
  /// Returns whether all ranks pass the same value.
  [[nodiscard]] bool all_equal(std::uint64_t mine);
  /// Overwrites `values` on every rank with those of rank 0.
  void share(std::span<double> values);
  /// Collects every rank's bytes on rank 0.
  std::vector<std::string> gather(std::string bytes) { return reducer_.gather(std::move(bytes)); }
  /// Sends `parts[r]` to each rank r, and returns what each rank sent to this one.
  std::vector<std::string> exchange(std::vector<std::string> parts);
  /// Gives every rank all `parts`, as `Reducer::share_in_groups` does.
  void share_in_groups(std::span<const Reducer::Part> parts, int group_size);
  /// Returns, on all ranks, the bytes of every rank joined in rank order.
  std::string concatenate(std::string bytes);
  /// Applies `fold` on rank 0 to the bytes of all ranks, and returns the result on every rank.
  std::string combine(std::string bytes,
                      const std::function<std::string(const std::vector<std::string>&)>& fold);

  /// Schedules a stop request for `seconds` from now, unless an earlier one is already scheduled.
  void stop_after(double seconds) { deadline_ = std::min(deadline_, now() + seconds); }
  /// Returns whether any rank had been asked to stop when the ranks last synchronised.
  [[nodiscard]] bool stopping() const { return stopping_; }

  /// Requests a checkpoint from one rank, for example when its timer expires. All ranks learn of
  /// the request when they next synchronise.
  void ask_for_checkpoint() { wants_checkpoint_ = true; }
  /// Returns whether a checkpoint request has arrived since the last call.
  bool take_checkpoint_request();

  /// Records that the ranks have been seen to round floating-point results differently. It is
  /// called on all ranks at once.
  void note_different_rounding() { round_differently_ = true; }
  [[nodiscard]] bool ranks_round_differently() const { return round_differently_; }

  /// Returns the time that this rank has spent in each phase.
  Profile& profile() { return profile_; }

 private:
  bool run_slice(const Work& work);
  bool sum_with_control(bool unfinished, std::span<double> buffer);
  [[noreturn]] void throw_first_error();

  Reducer& reducer_;
  Stop stop_;
  double deadline_ = INFINITY;
  std::optional<Error> error_;
  bool stopping_ = false;
  bool last_sum_was_long_ = false;
  bool round_differently_ = false;
  bool wants_checkpoint_ = false;
  bool checkpoint_requested_ = false;
  Profile profile_{reducer_};
};

/// Calls `visit` on this rank's `rows`, at most `size` at a time, for as long as it returns true.
/// All ranks must call this together.
void work_in_parts(RowRange rows, Index size, Team& team,
                   const std::function<bool(RowRange)>& visit);

/// Merges `values` over the ranks, element by element, with `T::merge`. Every rank gets the result.
/// `T` must be trivially copyable.
template <class T>
void merge_over(Team& team, std::vector<T>& values) {
  values = from_bytes<T>(team.combine(std::string(bytes_of(values)), [](const auto& all) {
    std::vector<T> total = from_bytes<T>(all[0]);
    for (std::size_t rank = 1; rank < all.size(); ++rank) {
      const std::vector<T> part = from_bytes<T>(all[rank]);
      for (std::size_t c = 0; c < total.size(); ++c) total[c].merge(part[c]);
    }
    return std::string(bytes_of(total));
  }));
}

}  // namespace shardgp
