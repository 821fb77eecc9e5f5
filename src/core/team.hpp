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

/// Whether this rank has been asked to stop. It is polled, so it must be cheap.
using Stop = std::function<bool()>;

/// Thrown on all ranks at once when they abandon unfinished work at a stop request.
struct Stopped : std::exception {};

/// The ranks of one job, acting as one: an error or a stop request on any of them reaches all.
///
/// Long work is done in slices of a fraction of a second, after each of which the ranks exchange
/// a control word. Slices decide only when the ranks meet, never what they compute.
class Team {
 public:
  /// Does a little more of this rank's work, and says whether any is left.
  using Work = std::function<bool()>;

  /// The room that `sum_after` needs at the end of its buffer.
  static constexpr Index control_size = 4;

  explicit Team(Reducer& reducer, Stop stop = {}) : reducer_(reducer), stop_(std::move(stop)) {}

  [[nodiscard]] int rank() const { return reducer_.rank(); }
  [[nodiscard]] int size() const { return reducer_.size(); }
  [[nodiscard]] bool leads() const { return rank() == 0; }
  [[nodiscard]] double now() const { return reducer_.now(); }

  [[nodiscard]] Reducer& reducer() const { return reducer_; }
  [[nodiscard]] const Stop& stop() const { return stop_; }

  /// Runs `action` on every rank. If it throws on any, the lowest such rank's error is thrown on
  /// all. `action` itself must not communicate.
  void each(const std::function<void()>& action);
  /// The same, on rank 0 alone.
  void leader(const std::function<void()>& action);
  /// The same, and every rank gets the result.
  StateDict from_leader(const std::function<StateDict()>& make);

  /// Runs `work` to its end on every rank. Throws `Stopped`, or any rank's error.
  void work_through(const Work& work);
  /// The same; then has `pack` fill `buffer` and sums it over the ranks. Work that fits into one
  /// slice costs exactly one allreduce, and is never abandoned.
  void sum_after(const Work& work, const std::function<void()>& pack, Vector& buffer);
  /// Throws `Stopped` if any rank has been asked to stop.
  void stop_if_asked();

  void sum(std::span<double> values) { reducer_.sum(values); }
  [[nodiscard]] Index total(Index mine) {
    auto all = static_cast<double>(mine);
    sum({&all, 1});
    return static_cast<Index>(all);
  }
  /// Whether `mine` is true on any rank.
  [[nodiscard]] bool any(bool mine) { return total(mine ? 1 : 0) > 0; }
  /// Whether all ranks pass the same value.
  [[nodiscard]] bool all_equal(std::uint64_t mine);
  /// Gives every rank the values of rank 0.
  void share(std::span<double> values);
  /// Every rank's bytes, on rank 0.
  std::vector<std::string> gather(std::string bytes) { return reducer_.gather(std::move(bytes)); }
  /// Every rank's bytes one after the other, on all ranks.
  std::string concatenate(std::string bytes);
  /// Folds every rank's bytes into one result on rank 0, and gives that to all.
  std::string combine(std::string bytes,
                      const std::function<std::string(const std::vector<std::string>&)>& fold);

  /// Counts as a stop request from `seconds` on, unless an earlier call says sooner.
  void stop_after(double seconds) { deadline_ = std::min(deadline_, now() + seconds); }
  /// Whether a stop request had reached any rank when they last met.
  [[nodiscard]] bool stopping() const { return stopping_; }

  /// A clock-driven wish of one rank, which all ranks learn of at their next meeting.
  void ask_for_checkpoint() { wants_checkpoint_ = true; }
  /// Whether such a wish has arrived since the last call.
  bool take_checkpoint_request();

  /// Set, on all ranks at once, when they have been seen to round differently.
  void mark_as_mixed() { mixed_ = true; }
  [[nodiscard]] bool is_mixed() const { return mixed_; }

  /// Where this rank's time has gone.
  Profile& profile() { return profile_; }

 private:
  bool run_slice(const Work& work);
  bool meet(bool unfinished, std::span<double> buffer);
  [[noreturn]] void throw_first_error();

  Reducer& reducer_;
  Stop stop_;
  double deadline_ = INFINITY;
  std::optional<Error> error_;
  bool stopping_ = false;
  bool mixed_ = false;
  bool wants_checkpoint_ = false;
  bool checkpoint_requested_ = false;
  Profile profile_{reducer_};
};

/// Visits this rank's `rows`, at most `size` at a time, for as long as `visit` returns true.
/// Collective.
void work_in_parts(RowRange rows, Index size, Team& team,
                   const std::function<bool(RowRange)>& visit);

/// Replaces each of some plain values with all ranks' values in its place, joined by its `merge`.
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
