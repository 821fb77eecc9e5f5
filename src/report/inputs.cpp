#include <numeric>

#include "analysis/extrapolation.hpp"
#include "report/parts.hpp"

namespace shardgp {
namespace {

using plot::Chart;
using plot::Values;
using plot::values;

constexpr std::size_t most_bars = 20;
constexpr std::size_t most_slices = 12;
constexpr Index most_shown_levels = 8;
constexpr Index most_shown_classes = 8;

struct Relevance {
  const Input* input;
  double share;
};

// Returns the predictive means or, for a classifier, the class probabilities.
Matrix expected(const ReportTarget& subject, const Chunk& rows) {
  const Matrix numbers = subject.predict(rows, false);
  return subject.target().labels.empty() ? Matrix(numbers.col(Predictions::mean)) : numbers;
}

// Sorts the inputs by their total Sobol index over the table's own rows. The index measures how far
// the predictions move when one input is taken from another row, as a share of their variance.
std::vector<Relevance> rank_inputs(const ReportTarget& subject) {
  const std::vector<Input>& inputs = subject.model.inputs;
  Chunk rows = subject.sample;
  const Index every = 1 + rows.count() / std::max<Index>(16, 20'000 / std::ssize(inputs));
  rows.keep([&](Index i) { return i % every == 0; });
  std::vector<Index> others(rows.count());
  std::iota(others.begin(), others.end(), 0);
  std::ranges::sort(others, {}, [](Index i) { return KeyedRandom(0, Stream::report).uniform(i); });

  const Matrix before = expected(subject, rows);
  const double variance = (before.rowwise() - before.colwise().mean()).squaredNorm();
  std::vector<Relevance> found;
  for (const Input& input : inputs) {
    Chunk mixed = rows;
    (*mixed.cells).middleRows(input.first, input.width()) =
        (*rows.cells)(Eigen::seqN(input.first, input.width()), others);
    found.push_back(
        {&input,
         variance > 0 ? (expected(subject, mixed) - before).squaredNorm() / (2 * variance) : 0});
  }
  std::ranges::stable_sort(found, std::greater(), &Relevance::share);
  return found;
}

void add_relevance(plot::Page& page, const std::vector<Relevance>& ranked) {
  Names names;
  Values places;
  Values shares;
  for (std::size_t k = std::min(ranked.size(), most_bars); k-- > 0;) {
    places.push_back(static_cast<double>(names.size()));
    names.push_back(ranked[k].input->column);
    shares.push_back(100 * ranked[k].share);
  }
  Chart chart({"share of the predictions' variance, %", false, 0}, plot::named_axis("", names));
  chart.sideways_bars(places, shares, 0.7);
  Names idle;
  for (const Relevance& one : ranked) {
    if (one.share < 1e-3) idle.push_back(one.input->column);
  }
  std::string text = fmt::format(
      "{} Each bar is an input's total Sobol index over a sample of the rows. An "
      "interaction between inputs is counted once for each of them.",
      ranked[0].share > 0 ? shown(ranked[0].input->column) + " matters most."
                          : "The predictions for these rows do not vary.");
  if (!idle.empty() && ranked[0].share > 0)
    text += fmt::format(" These inputs each account for less than 0.1% of the variance: {}.",
                        some_of(idle));
  page.figure("Relevance of the inputs", chart, {text});
}

Chart slice(const ReportTarget& subject, const Input& input, const Vector& typical) {
  const Features& features = subject.predictor().spec().features;
  const double low = features.lowest[input.first];
  const double high = features.highest[input.first];
  const Index count = input.is_category() ? std::min(input.width(), most_shown_levels) : 60;
  const Vector x = input.is_category() ? Vector::LinSpaced(count, 0, static_cast<double>(count - 1))
                                       : Vector::LinSpaced(count, low, high);
  Chunk rows;
  rows.shape(typical.size(), count);
  (*rows.cells).colwise() = typical;
  (*rows.weight).setOnes();
  auto own = (*rows.cells).topRows(input.first + input.width());
  plot::Axis axis{input.column};
  if (input.is_category()) {
    own.bottomRows(input.width()).setIdentity();
    axis = plot::named_axis(input.column, {input.levels.begin(), input.levels.begin() + count});
  } else {
    own.row(input.first) = x.transpose();
  }
  for (const double share : {0.2, 0.8}) {
    const double day = std::lerp(low, high, share);
    if (input.kind == Input::Kind::date)
      axis.ticks.push_back({day, time_text(high - low > 10 ? std::round(day) : day)});
  }

  const Matrix found = subject.predict(rows, true);
  const auto column = [&](Index which) { return values(found.col(which)); };
  const Names& labels = subject.target().labels;
  const auto draw = input.is_category() ? &Chart::points : &Chart::line;
  Chart chart(
      axis,
      labels.empty() ? plot::Axis{subject.target().name} : plot::Axis{"probability", false, 0, 1},
      320, 240);
  for (Index c = 0; c < std::min(std::ssize(labels), most_shown_classes); ++c)
    (chart.*draw)(values(x), column(c), {static_cast<int>(c), labels[c]});
  if (!labels.empty()) return chart;
  (chart.*(input.is_category() ? &Chart::intervals : &Chart::band))(
      values(x), column(Predictions::lower), column(Predictions::upper), {});
  return (chart.*draw)(values(x), column(Predictions::mean), {});
}

}  // namespace

Vector typical_row(const ReportTarget& subject) {
  const ConstView cells = *subject.sample.cells;
  Vector row = Vector::Zero(cells.rows());
  for (const Input& input : subject.model.inputs) {
    Vector all = cells.row(input.first);
    for (double& x : all) x = subject.predictor().spec().features.as_in_training(input.first, x);
    std::ranges::sort(all);
    Index level = 0;
    if (input.is_category())
      cells.middleRows(input.first, input.width()).rowwise().sum().maxCoeff(&level);
    row[input.first + level] = input.is_category() ? 1 : all[all.size() / 2];
  }
  return row;
}

void add_input_figures(plot::Page& page, const ReportTarget& subject) {
  const std::vector<Relevance> ranked = rank_inputs(subject);
  add_relevance(page, ranked);
  const Vector typical = typical_row(subject);
  std::vector<Chart> charts;
  for (std::size_t k = 0; k < std::min(ranked.size(), most_slices); ++k)
    charts.push_back(slice(subject, *ranked[k].input, typical));
  Chart::share_y_axis(charts);
  page.figure("Slices through the fit", charts,
              {fmt::format("The panels are in order of relevance, starting with {}, and share "
                           "their vertical axis. Each varies "
                           "one input over its training range and holds the others at their "
                           "medians (or, for a category, at its most common level). {}",
                           shown(ranked[0].input->column),
                           subject.target().labels.empty()
                               ? "The band is the 95% predictive interval for a new observation. "
                                 "It widens where data is scarce."
                               : "Each line is the predicted probability of one class.")});
}

}  // namespace shardgp
