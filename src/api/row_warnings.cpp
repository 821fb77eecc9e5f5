#include "analysis/extrapolation.hpp"
#include "api/matrix_source.hpp"
#include "api/parts.hpp"

namespace shardgp {
namespace {

// Finds the rows that a model can predict only with less to go on than its training rows had.
class RowSurvey {
 public:
  RowSurvey(const Model& model, const MatrixRef& x)
      : model_(model), x_(x), extrapolation_(model.parts()) {
    const Index inputs = std::ssize(model.inputs());
    const Index required = model.imputes() ? x.cols() - inputs : x.cols();
    const Vector& lowest = model.parts().spec().features.lowest;
    const Index size = rows_per_chunk(lowest.size());
    for (Index first = 0; first < x.rows(); first += size) {
      chunk_.shape(lowest.size(), std::min(size, x.rows() - first));
      (*chunk_.cells).colwise() = lowest;  // so that a cell that is not set counts as in range
      for (Index i = 0; i < chunk_.count(); ++i) {
        chunk_.number[i] = first + i;
        if (!x.row(first + i).tail(required).hasNaN()) add(i);
      }
      extrapolation_.add(chunk_);
    }
  }

  [[nodiscard]] Names warnings() const {
    Names found;
    const auto of_all = [&](Index rows, const char* one, const char* several) {
      return fmt::format("{} of {} {}", rows, count_of(x_.rows(), "row"),
                         rows == 1 ? one : several);
    };
    if (unseen_ > 0)
      found.push_back(of_all(unseen_, "has", "have") +
                      " a level that the model was not trained on");
    if (unmarked_ > 0) {
      found.push_back(of_all(unmarked_, "lacks", "lack") +
                      " a number that was never missing when the model was first trained; it is "
                      "filled with its mean, and the "
                      "error bars do not allow for that");
    }
    Reducer alone;
    Team team(alone);
    Table table(matrix_source(x_, model_.inputs(), {}));
    table.count_rows(team);
    if (const std::string far = extrapolation_.conclude(table, team); !far.empty())
      found.push_back(far);
    return found;
  }

 private:
  // Looks at row `i` of the chunk.
  void add(Index i) {
    bool is_unseen = false;
    bool is_unmarked = false;
    Index k = 0;
    for (const Input& input : model_.parts().inputs) {
      const double cell = x_(chunk_.number[i], k++);
      const bool is_new_gap = std::isnan(cell) && !input.marks_missing;
      if (input.is_category()) {
        is_unseen |= is_new_gap || cell == Model::unseen_level;
      } else if (std::isnan(cell)) {
        is_unmarked |= is_new_gap;
      } else {
        chunk_.cells(input.first, i) =
            input.kind == Input::Kind::date ? cell / seconds_a_day : cell;
      }
    }
    unseen_ += is_unseen ? 1 : 0;
    unmarked_ += is_unmarked ? 1 : 0;
  }

  const Model& model_;
  const MatrixRef& x_;
  ExtrapolationCheck extrapolation_;
  Chunk chunk_;
  Index unseen_ = 0;
  Index unmarked_ = 0;
};

}  // namespace

Names Model::warnings(const MatrixRef& x) const {
  const TargetColumns columns = parts_->placement(x);
  if (x.rows() == 0) return {};
  Names found = RowSurvey(*this, x).warnings();
  if (!offset_column().empty() && columns.offset == TargetColumns::absent) {
    found.push_back(fmt::format(
        "the data has no column {}, so every row gets the offset 0, which is an exposure of 1",
        shown(offset_column())));
  }
  return found;
}

}  // namespace shardgp
