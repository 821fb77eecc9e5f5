#include "data/row_reader.hpp"

namespace shardgp {
namespace {

// Returns the reason why `y` is not a valid value of the target, or null if it is valid.
const char* why_invalid(double y, Support support, const Target& target) {
  if (std::isnan(y)) return nullptr;  // an empty cell
  if (!target.labels.empty()) {
    return std::isnan(target.encode(y)) ? "is not one of the classes that the model was trained on"
                                        : nullptr;
  }
  if (target.log && y <= 0)
    return "is not above 0, as --transform log needs; leave that option out";
  if (support == Support::count && (y < 0 || y != std::floor(y))) {
    return y < 0 ? "is negative, and the likelihood is for counts; use --likelihood gaussian"
                 : "is not a whole number, and the likelihood is for counts; use --likelihood "
                   "gamma or gaussian";
  }
  if (support == Support::positive && y <= 0) {
    return "is not above 0, as the gamma likelihood needs; use --likelihood gaussian, or poisson "
           "for counts";
  }
  if (support == Support::unit_interval && (y <= 0 || y >= 1)) {
    return "is not strictly between 0 and 1, as the beta likelihood needs; rescale it, or use "
           "--likelihood bernoulli for labels";
  }
  return nullptr;
}

}  // namespace

RowReader::RowReader(Table& table, ColumnSelection selection, std::vector<Target> targets)
    : table_(table), selection_(std::move(selection)), targets_(std::move(targets)) {
  selection_.fields = selection_.fields_with_gaps();
  for (const Target& target : targets_) {
    for (Index c = 0; c < target.codes.size(); ++c)
      words_.restore(target.labels[c], target.codes[c]);
  }
  for (std::size_t k = 0; k < selection_.inputs.size(); ++k) {
    const Names& levels = selection_.inputs[k].levels;
    for (Index level = 0; level < std::ssize(levels); ++level)
      levels_[k][words_.code(levels[level])] = level;
  }
}

Chunk& RowReader::read(RowRange range) {
  table_.read(range.first, range.count, selection_.fields, raw_, words_);
  // Even without `drops_missing`, an empty row that the file keeps is read as NaN.
  if (selection_.has_weights || (*raw_.cells).hasNaN())
    raw_.keep([&](Index i) { return keeps_row(i); });
  dropped_ += range.count - raw_.count();
  const bool is_plain = levels_.empty() && !selection_.imputes &&
                        selection_.feature_count() == std::ssize(selection_.inputs);
  if (!is_plain) encode();
  Chunk& rows = is_plain ? raw_ : encoded_;
  check_targets(rows);
  return rows;
}

void RowReader::read_share(Team& team, const std::function<bool(Chunk&)>& visit) {
  work_in_parts(table_.share(team), rows_per_chunk(selection_.width()), team,
                [&](RowRange part) { return visit(read(part)); });
}

bool RowReader::keeps_row(Index i) {
  if (selection_.is_used(raw_, i)) return true;
  const auto cells = (*raw_.cells).col(i).array();
  for (Index f = 0; f < cells.size() && !cells.isNaN().all(); ++f) {
    if (!std::isnan(cells[f]) || selection_.fields[f].gaps) continue;
    fail(
        Fault::data,
        "{}: the row is empty, but its partner in the other file is not; fill it in, or leave such "
        "rows out with --drop-missing",
        table_.locate(raw_.number[i], selection_.fields[f].column));
  }
  return false;
}

void RowReader::warn_of_guesses(Team& team, const Notify& warn) const {
  if (const Index unseen = team.total(unseen_); unseen > 0) {
    warn(fmt::format("{} of the {} rows of {} have a level that the model was not trained on",
                     unseen, table_.rows(), table_.title()));
  }
  if (const Index unmarked = team.total(unmarked_); unmarked > 0) {
    warn(
        fmt::format("{} of the {} rows of {} lack a number that was never missing when the model "
                    "was first trained; it is filled with its "
                    "mean, and the error bars do not allow for that",
                    unmarked, table_.rows(), table_.title()));
  }
}

void RowReader::encode() {
  const std::vector<Input>& inputs = selection_.inputs;
  const Index rest = selection_.width() - selection_.feature_count();
  encoded_.shape(selection_.width(), raw_.count());
  encoded_.number = raw_.number;
  (*encoded_.weight).setOnes();
  View out = *encoded_.cells;
  out.setZero();
  out.bottomRows(rest) = (*raw_.cells).bottomRows(rest);
  for (Index i = 0; i < raw_.count(); ++i) {
    bool is_unseen = false;
    bool is_unmarked = false;
    for (Index k = 0; k < std::ssize(inputs); ++k) {
      const double value = inputs[k].is_category() ? level_of(k, i) : raw_.cells(k, i);
      is_unseen |= inputs[k].is_category() && value == Input::unseen;
      is_unmarked |= !inputs[k].is_category() && std::isnan(value) && !inputs[k].marks_missing;
      if (inputs[k].is_beyond_pole(value)) {
        refuse(
            selection_.fields[k], raw_.number[i], value,
            "is not a latitude, which lies between -90 and 90; --sphere takes the longitude first");
      }
      inputs[k].encode(value, out.col(i).data());
    }
    unseen_ += is_unseen ? 1 : 0;
    unmarked_ += is_unmarked ? 1 : 0;
  }
}

double RowReader::level_of(Index input, Index row) {
  const double code = raw_.cells(input, row);
  if (std::isnan(code)) return selection_.inputs[input].marks_missing ? code : Input::unseen;
  const std::map<double, Index>& levels = levels_[input];
  if (const auto level = levels.find(code); level != levels.end())
    return static_cast<double>(level->second);
  if (selection_.allows_unseen) return Input::unseen;
  refuse(selection_.fields[input], raw_.number[row], code,
         fmt::format("is not one of the levels that the model was trained on: {}; to predict it "
                     "as a new level, add --allow-unseen",
                     some_of(selection_.inputs[input].levels)));
}

void RowReader::check_targets(const Chunk& rows) {
  const auto check = [&](Index place, const auto& objects) {
    for (Index i = 0; place != TargetColumns::absent && i < rows.count(); ++i) {
      if (const char* cause = objects(rows.cells(place, i)))
        refuse(selection_.field_at(place), rows.number[i], rows.cells(place, i), cause);
    }
  };
  for (std::size_t t = 0; t < targets_.size(); ++t) {
    check(selection_.placement(t).target,
          [&](double y) { return why_invalid(y, selection_.support, targets_[t]); });
  }
  check(selection_.placement(0).noise, [](double noise) {
    return noise > 0 ? nullptr : "is not above 0, as a noise level must be";
  });
  check(selection_.placement(0).weight, [](double weight) {
    return weight < 0 ? "is negative, and a weight must be 0 or more" : nullptr;
  });
  check(selection_.placement(0).offset, [&](double offset) {
    return selection_.support == Support::real || std::abs(offset) <= 100
               ? nullptr
               : "is too large for --offset, which needs the logarithm of an exposure";
  });
}

void RowReader::refuse(const Field& field, Index row, double value, const std::string& cause) {
  fail(Fault::data, "{}, column {} ({}): {} {}", table_.locate(row, field.column),
       table_.column_number(field.column), shown(table_.names()[field.column]),
       shown(words_.text(value)), cause);
}

std::vector<Target> targets_of(const SavedModel& model) {
  std::vector<Target> targets;
  for (std::size_t i = 0; i < model.targets.size(); ++i) targets.push_back(model.spec(i).target);
  return targets;
}

}  // namespace shardgp
