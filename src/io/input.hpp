#pragma once

#include "core/matrix.hpp"
#include "core/text.hpp"

namespace shardgp {

/// One of the user's input columns, and the model's features that it becomes.
struct Input {
  enum class Kind { number, date, category };

  std::string column;
  Kind kind = Kind::number;
  Names levels;     ///< of a category; each has a feature that is 0 or 1
  Index first = 0;  ///< its first feature

  [[nodiscard]] Index width() const { return kind == Kind::category ? std::ssize(levels) : 1; }

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("column", self.column);
    field("kind", self.kind);
    field("levels", self.levels);
    field("first", self.first);
  }
};

}  // namespace shardgp
