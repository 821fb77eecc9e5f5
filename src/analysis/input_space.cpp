#include "analysis/input_space.hpp"

#include <boost/random/sobol.hpp>
#include <numeric>

#include "analysis/extrapolation.hpp"
#include "likelihoods/special.hpp"

namespace shardgp {
namespace {

using DistributionKind = InputDistribution::Kind;

InputDistribution over_all_levels(const Input& input) {
  InputDistribution all;
  all.levels.resize(input.levels.size());
  std::iota(all.levels.begin(), all.levels.end(), 0);
  if (input.marks_missing && all.levels.size() > 1) all.levels.pop_back();
  return all;
}

double value_in(const Input& input, const double* features) {
  const std::span own(features + input.first, input.width());
  if (!input.is_category()) return input.marks_missing && own.back() > 0.5 ? NAN : own[0];
  const auto level = std::ranges::max_element(own);
  const bool is_missing = *level <= 0 || (input.marks_missing && level + 1 == own.end());
  return is_missing ? NAN : static_cast<double>(level - own.begin());
}

}  // namespace

double InputDistribution::at(double u) const {
  if (!levels.empty()) {
    const auto position = static_cast<std::size_t>(u * static_cast<double>(levels.size()));
    return static_cast<double>(levels[std::min(position, levels.size() - 1)]);
  }
  if (kind == Kind::uniform) return std::lerp(a, b, u);
  const double normal = a + b * special::normal_quantile(u);
  return kind == Kind::normal ? normal : std::exp(normal);
}

InputSpace::InputSpace(const SavedModel& model) : inputs_(model.inputs) {
  const Features& seen = training_.emplace(model.spec().features);
  for (const Input& input : inputs_) {
    distributions_.push_back(
        input.is_category()
            ? over_all_levels(input)
            : InputDistribution{.a = seen.lowest[input.first], .b = seen.highest[input.first]});
  }
}

void InputSpace::add(const std::string& place, Input input) {
  if (input.column.empty()) fail(Fault::data, "{}: the input has no name", place);
  if (std::ranges::count(inputs_, input.column, &Input::column) > 0) return;
  input.first = inputs_.empty() ? 0 : features();
  distributions_.push_back(over_all_levels(input));
  inputs_.push_back(std::move(input));
}

Index InputSpace::find(const std::string& place, const std::string& name) const {
  const Names names = names_of(inputs_);
  if (const auto found = find_name(names, name, false)) return static_cast<Index>(*found);
  fail(Fault::data, "{}: {} is not an input{}; the inputs are {}", place, shown(name),
       did_you_mean(name, names), some_of(names));
}

void InputSpace::set(const std::string& place, Index input, const std::string& distribution,
                     double a, double b, const Notify& warn) {
  const std::string name = shown(inputs_[input].column);
  const std::string kind = known_distribution(place, distribution);
  if (inputs_[input].is_category())
    fail(Fault::data, "{}: {} is a category, and has no bounds; list its levels", place, name);
  InputDistribution& own = distributions_[input];
  own.is_given = true;
  own.kind = kind == "normal"      ? DistributionKind::normal
             : kind == "lognormal" ? DistributionKind::lognormal
                                   : DistributionKind::uniform;
  own.a = a;
  own.b = kind == "fixed" ? a : b;
  const bool is_finite = std::isfinite(own.at(0)) && std::isfinite(own.at(1));
  if (own.kind == DistributionKind::uniform && (!is_finite || own.a > own.b))
    fail(Fault::data, "{}: {} needs two finite bounds, with the lower one first", place, name);
  if (own.kind != DistributionKind::uniform && (!is_finite || own.b < 0)) {
    fail(Fault::data, "{}: {} needs a finite mean and a standard deviation of 0 or more{}", place,
         name, kind == "lognormal" ? ", which are those of its natural logarithm" : "");
  }
  if (inputs_[input].is_beyond_pole(own.at(0)) || inputs_[input].is_beyond_pole(own.at(1)))
    fail(Fault::data, "{}: {} is a latitude, and must stay between -90 and 90", place, name);
  warn_of_reach(input, warn);
}

void InputSpace::warn_of_reach(Index input, const Notify& warn) const {
  if (!training_) return;
  const Input& column = inputs_[input];
  const InputDistribution& own = distributions_[input];
  const bool is_bounded = own.kind == DistributionKind::uniform;
  const double tail = is_bounded ? 0 : 0.01;
  const double lowest = training_->lowest[column.first];
  const double highest = training_->highest[column.first];
  const double margin = (highest - lowest) / 20;
  const double turns = training_->as_in_training(column.first, own.at(0.5)) - own.at(0.5);
  if (own.at(tail) + turns >= lowest - margin && own.at(1 - tail) + turns <= highest + margin)
    return;
  warn(fmt::format("{} of {} reach beyond its training range, {} to {}",
                   is_bounded ? "the bounds" : "1% or more of the values", shown(column.column),
                   value_text(column, lowest), value_text(column, highest)));
}

void InputSpace::set_levels(const std::string& place, Index input, const Names& levels) {
  const Input& column = inputs_[input];
  if (!column.is_category())
    fail(Fault::data, "{}: {} is not a category, and has no levels", place, shown(column.column));
  distributions_[input].is_given = true;
  if (levels.empty()) return;
  std::vector<Index>& own = distributions_[input].levels;
  own.clear();
  LabelCodes words;  // 2 and 2.0 are the same level
  for (const std::string& level : levels) {
    const auto found = std::ranges::find(column.levels, words.code(level),
                                         [&](const auto& known) { return words.code(known); });
    if (found == column.levels.end()) {
      fail(Fault::data, "{}: {} is not a level of {}{}; its levels are {}", place, shown(level),
           shown(column.column), did_you_mean(level, column.levels), some_of(column.levels));
    }
    const Index position = found - column.levels.begin();
    if (std::ranges::count(own, position) > 0)
      fail(Fault::data, "{}: the level {} is listed twice; keep one", place, shown(level));
    own.push_back(position);
  }
}

Chunk InputSpace::rows_at(const ConstView& points, Index first) const {
  Chunk rows;
  rows.shape(features(), points.cols());
  (*rows.cells).setZero();
  (*rows.weight).setOnes();
  std::iota(rows.number.begin(), rows.number.end(), first);
  for (Index i = 0; i < points.cols(); ++i) {
    for (Index k = 0; k < size(); ++k)
      inputs_[k].encode(distributions_[k].at(points(k, i)), &rows.cells(0, i));
  }
  return rows;
}

double InputSpace::value_at(const Chunk& rows, Index i, Index input) const {
  const double value = value_in(inputs_[input], (*rows.cells).col(i).data());
  if (inputs_[input].kind != Input::Kind::longitude) return value;
  const double middle = distributions_[input].at(0.5);
  return middle + std::remainder(value - middle, 360);
}

Vector InputSpace::point_of(const Chunk& rows, Index i) const {
  return Vector::NullaryExpr(size(), [&](Index k) {
    const InputDistribution& own = distributions_[k];
    const double value = value_at(rows, i, k);
    if (own.is_fixed() || std::isnan(value)) return 0.5;
    if (own.levels.empty()) return std::clamp((value - own.a) / (own.b - own.a), 0.0, 1.0);
    const Index place = std::ranges::find(own.levels, std::lround(value)) - own.levels.begin();
    return (static_cast<double>(place % std::ssize(own.levels)) + 0.5) /
           static_cast<double>(own.levels.size());
  });
}

// A row that a model holds has been scaled and scaled back, so it may be outside by a rounding.
bool InputSpace::contains(const Chunk& rows, Index i) const {
  for (Index k = 0; k < size(); ++k) {
    const InputDistribution& own = distributions_[k];
    const double value = value_at(rows, i, k);
    const double slack = 1e-12 * (std::abs(own.a) + std::abs(own.b));
    const bool is_inside =
        own.levels.empty()
            ? value >= own.a - slack && value <= own.b + slack
            : !std::isnan(value) && std::ranges::count(own.levels, std::lround(value)) > 0;
    if (!is_inside) return false;
  }
  return true;
}

std::string InputSpace::text(Index input) const {
  const Input& column = inputs_[input];
  const InputDistribution& own = distributions_[input];
  Names levels;
  for (const Index level : own.levels) levels.push_back(column.levels[level]);
  if (!levels.empty()) return (own.is_fixed() ? "fixed at " : "equally often ") + some_of(levels);
  if (own.is_fixed()) return "fixed at " + value_text(column, own.at(0.5));
  if (own.kind == DistributionKind::uniform)
    return fmt::format("uniform from {} to {}", value_text(column, own.a),
                       value_text(column, own.b));
  if (own.kind == DistributionKind::normal)
    return fmt::format("normal with mean {} and sd {:.6g}", value_text(column, own.a), own.b);
  return fmt::format("lognormal, whose logarithm has mean {:.6g} and sd {:.6g}", own.a, own.b);
}

std::string known_distribution(const std::string& place, const std::string& distribution) {
  const Names known = {"uniform", "normal", "lognormal", "fixed"};
  std::string name = lowercase(distribution);
  if (std::ranges::count(known, name) > 0) return name;
  fail(Fault::data, "{}: {} is not a known distribution{}; use one of {}", place,
       shown(distribution), did_you_mean(name, known), join(known));
}

Matrix input_values(const std::vector<Input>& inputs, const Chunk& rows) {
  return Matrix::NullaryExpr(std::ssize(inputs), rows.count(), [&](Index k, Index i) {
    return value_in(inputs[k], (*rows.cells).col(i).data());
  });
}

Matrix sobol_points(Index axes, RowRange numbers, const KeyedRandom& random, Index block) {
  std::vector<std::uint64_t> shifts(axes);
  for (Index k = 0; k < axes; ++k) shifts[k] = random.bits(block, k)[0];
  boost::random::sobol net(axes);  // It skips the origin, which is point 0.
  if (numbers.first > 0) net.seed(numbers.first - 1);
  Matrix points(axes, numbers.count);
  for (Index i = 0; i < numbers.count; ++i) {
    for (Index k = 0; k < axes; ++k) {
      const std::uint64_t bits = (numbers.first + i == 0 ? 0 : net()) ^ shifts[k];
      points(k, i) = static_cast<double>(bits >> 11U) * 0x1p-53;
    }
  }
  return points;
}

void require_few_inputs(const InputSpace& space, const char* command) {
  constexpr Index most = BOOST_RANDOM_SOBOL_MAX_DIMENSION / 2;
  if (space.size() <= most) return;
  fail(Fault::options, "{} takes up to {} inputs, and there are {}", command, most, space.size());
}

}  // namespace shardgp
