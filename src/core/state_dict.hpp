#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <variant>

#include "core/errors.hpp"
#include "core/rows.hpp"
#include "core/shared_matrix.hpp"
#include "core/text.hpp"

namespace shardgp {

/// A table of numbers that may be too large for one rank, and is read a piece at a time.
struct LargeTable {
  Index rows = 0;
  Index width = 0;
  std::function<Matrix(RowRange)> read;  ///< Returns those rows, as width × count.

  /// Returns how many rows make a piece of a few megabytes.
  [[nodiscard]] Index piece_rows() const { return 1 + (Index{1} << 19) / width; }
};

/// A dictionary of plain data, in which models and training state are written to files and sent
/// between ranks. Names are paths, such as `targets/0/q/0/mean`. Values are immutable, so copies of
/// the dictionary, and the results of `part`, share them instead of duplicating them.
class StateDict {
 public:
  using Value = std::variant<Index, double, std::string, Names, Vector, SharedMatrix>;
  using Values = std::map<std::string, std::shared_ptr<const Value>>;

  void set(const std::string& name, Value value) {
    values_[name] = std::make_shared<const Value>(std::move(value));
  }
  void set(const std::string& name, std::same_as<Matrix> auto value) {
    set(name, SharedMatrix(std::move(value)));
  }
  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }

  template <class T>
  [[nodiscard]] const T& get(const std::string& name) const {
    if constexpr (std::is_same_v<T, Matrix>) {
      return *get<SharedMatrix>(name);
    } else {
      const auto found = values_.find(name);
      const T* value = found == values_.end() ? nullptr : std::get_if<T>(found->second.get());
      if (value == nullptr) fail(Fault::data, "the saved entry '{}' is missing or malformed", name);
      return *value;
    }
  }

  /// Adds all of `part` under `folder/`.
  void nest(const std::string& folder, const StateDict& part);
  void merge(StateDict other) {
    values_.merge(other.values_);
    if (!training_rows) training_rows = std::move(other.training_rows);
  }
  /// Returns the entries under `folder/`, with that prefix removed from their names.
  [[nodiscard]] StateDict part(const std::string& folder) const;
  /// Returns the parts `folder/0`, `folder/1` and so on, up to the first that is missing.
  [[nodiscard]] std::vector<StateDict> numbered(const std::string& folder) const;

  [[nodiscard]] const Values& values() const { return values_; }
  [[nodiscard]] bool empty() const { return values_.empty(); }

  [[nodiscard]] std::string to_bytes() const;
  static StateDict from_bytes(std::string_view bytes);
  /// Returns a hash of all names, types, shapes and values.
  [[nodiscard]] std::uint64_t checksum() const;

  /// The rows that some models keep. They go into files with the values, but are not part of
  /// `to_bytes` or `checksum`, and need a check of their own.
  std::shared_ptr<const LargeTable> training_rows;

 private:
  Values values_;
};

/// `save_fields` and `load_fields` convert a struct to and from a `StateDict`. The struct lists its
/// members once, as `template <class Self, class Field> static void fields(Self& self, Field field)
/// { field("name", self.member); ... }`. Flags and enumerations are stored as integers.
template <class State>
StateDict save_fields(const State& state) {
  StateDict entries;
  State::fields(state, [&]<class T>(const char* name, const T& member) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      entries.set(name, static_cast<Index>(member));
    } else {
      entries.set(name, member);
    }
  });
  return entries;
}

template <class State>
State load_fields(const StateDict& entries) {
  State state;
  State::fields(state, [&]<class T>(const char* name, T& member) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      member = static_cast<T>(entries.get<Index>(name));
    } else {
      member = entries.get<T>(name);
    }
  });
  return state;
}

}  // namespace shardgp
