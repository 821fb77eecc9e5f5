#pragma once

#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "core/text.hpp"

namespace shardgp {

/// Where one parameter lies in a vector of all of them.
struct Slice {
  Index offset = 0;
  Index size = 0;

  template <class All>
  [[nodiscard]] auto of(All& all) const {
    return all.segment(offset, size);
  }
};

/// The layout of everything that gradient steps move, as named blocks of one vector.
///
/// Optimisers see the unconstrained vector θ. The maths sees `values`, which are floor + exp θ
/// for a positive parameter and typical·θ for a free one, and differentiates by those. Users see
/// unit·value, which is in the data's units.
class Parameters {
 public:
  struct Entry {
    std::string name;  ///< starts with its group: `kernel`, `likelihood`, `mean` or `inducing`
    Slice slice;
    Vector unit;
    Vector typical;  ///< empty for a positive parameter
    double floor = 0;
  };

  Slice add_positive(std::string name, const Vector& start, Vector unit, double floor = 0);
  Slice add_positive(std::string name, double start, double unit = 1, double floor = 0);
  Slice add_free(std::string name, const Vector& start, Vector unit, Vector typical);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] Index size() const { return start_.size(); }
  [[nodiscard]] const Vector& starting_values() const { return start_; }

  void constrain(const Vector& theta, Vector& values) const;
  [[nodiscard]] Vector constrain(const Vector& theta) const;
  [[nodiscard]] Vector unconstrain(const Vector& values) const;

  /// Turns a gradient by the values into one by θ.
  void pull_back(const Vector& theta, Vector& gradient) const;

  /// For loading a file, which holds both θ and the values in the data's units. What θ means
  /// depends on floors and typical sizes that a later release may tune, so the values win where the
  /// two disagree. `implied` is what θ gives for `slice` now, and `saved` is what the file says.
  /// Both are `offset` + `unit` · value. Where they agree θ keeps its bits, so that a restart is
  /// exact.
  void reconcile(Vector& theta, Slice slice, const Vector& implied, const Vector& saved,
                 const Vector& unit, const Vector& offset) const;

  /// 1 for each element of θ that may move, 0 for those in the `fixed` groups.
  [[nodiscard]] Vector mask(const Names& fixed) const;

 private:
  Slice add(Entry entry, const Vector& start);

  std::vector<Entry> entries_;
  Vector start_;
};

}  // namespace shardgp
