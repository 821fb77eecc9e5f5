#pragma once

#include <algorithm>
#include <chrono>
#include <span>
#include <string>
#include <vector>

namespace shardgp {

/// The collective operations of a group of ranks. This base class implements them for a single
/// rank.
class Reducer {
 public:
  Reducer() = default;
  Reducer(const Reducer&) = delete;
  Reducer& operator=(const Reducer&) = delete;
  virtual ~Reducer() = default;

  [[nodiscard]] virtual int rank() const { return 0; }
  [[nodiscard]] virtual int size() const { return 1; }

  /// Replaces `values` on every rank with their sum over the ranks.
  virtual void sum(std::span<double> /*values*/) {}
  /// Replaces `bytes` on every rank with those of rank `from`.
  virtual void broadcast(std::string& /*bytes*/, int /*from*/) {}
  /// On rank 0, returns every rank's `bytes` in rank order. On the others, returns an empty vector.
  virtual std::vector<std::string> gather(std::string bytes) { return {std::move(bytes)}; }
  /// Sends `parts[r]` to each rank r, and returns what each rank sent to this one. By default
  /// everything passes through rank 0, which is slow for many ranks.
  virtual std::vector<std::string> exchange(std::vector<std::string> parts) {
    std::vector<std::string> received(parts.size());
    for (int to = 0; to < size(); ++to) {
      std::vector<std::string> all = gather(std::move(parts[to]));
      all.resize(parts.size());
      for (std::string& part : all) {
        if (to > 0) broadcast(part, 0);
      }
      if (to == rank()) received = std::move(all);
    }
    return received;
  }

  /// An array that one member of a group of ranks has computed.
  struct Part {
    std::span<double> values;
    int member;
  };
  /// Gives every rank all `parts`. The ranks form groups of `group_size`, in which rank r is member
  /// r mod `group_size`. All groups hold the same numbers, so a part may come from its member in
  /// any group. By default each part takes one `sum` over all ranks.
  virtual void share_in_groups(std::span<const Part> parts, int /*group_size*/) {
    for (const Part& part : parts) {
      if (rank() != part.member) std::ranges::fill(part.values, 0);
      sum(part.values);
    }
  }

  /// Returns the time in seconds since a fixed moment. On a simulated cluster this is the simulated
  /// time.
  [[nodiscard]] virtual double now() const {
    const auto since = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double>(since).count();
  }
};

}  // namespace shardgp
