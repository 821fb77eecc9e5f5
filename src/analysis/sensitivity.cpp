#include "analysis/sensitivity.hpp"

#include <boost/random/sobol.hpp>
#include <numeric>

#include "analysis/extrapolation.hpp"
#include "options/job_options.hpp"
#include "predict/rounds.hpp"

namespace shardgp {
namespace {

// The points come in blocks, each a Sobol net with a random shift of its own. Resampling the
// blocks then measures the error of the integration.
constexpr Index blocks = 16;
constexpr Index resamples = 40;
constexpr Index most_inputs = BOOST_RANDOM_SOBOL_MAX_DIMENSION / 2;

// Returns two independent sets of `count` points in the box.
std::array<Chunk, 2> make_block(const std::vector<Input>& inputs, const Box& box, Index count,
                                const KeyedRandom& random, Index block) {
  std::array<Chunk, 2> sets;
  for (Index s = 0; s < 2; ++s) {
    sets[s].shape(box.lowest.size(), count);
    (*sets[s].cells).setZero();
    (*sets[s].weight).setOnes();
    std::iota(sets[s].number.begin(), sets[s].number.end(), (2 * block + s) * count);
  }
  boost::random::sobol net(2 * inputs.size());
  for (Index i = 0; i < count; ++i) {
    for (Index k = 0; k < 2 * std::ssize(inputs); ++k) {
      const std::uint64_t bits =
          (i == 0 ? 0 : net()) ^ random.bits(block, k)[0];  // Boost skips the origin
      const double u = static_cast<double>(bits >> 11U) * 0x1p-53;
      const Input& input = inputs[k / 2];
      input.encode(input.is_category()
                       ? std::floor(u * static_cast<double>(input.width()))
                       : std::lerp(box.lowest[input.first], box.highest[input.first], u),
                   &sets[k % 2].cells(0, i));
    }
  }
  return sets;
}

// The points at which one block needs the functions. They are the sets A and B, and then for each
// input the set A with that input taken from B.
class BlockPoints {
 public:
  BlockPoints(const std::vector<Input>& inputs, std::array<Chunk, 2> sets)
      : inputs_(inputs), sets_(std::move(sets)) {}

  // Returns the next points, or null at the end.
  const Chunk* next() {
    const Index k = ++stage_ - 2;
    if (k < 0) return &sets_[stage_];
    if (k == std::ssize(inputs_)) return nullptr;
    mixed_ = sets_[0];
    (*mixed_.cells).middleRows(inputs_[k].first, inputs_[k].width()) =
        (*sets_[1].cells).middleRows(inputs_[k].first, inputs_[k].width());
    return &mixed_;
  }
  [[nodiscard]] Index stage() const { return stage_; }

 private:
  const std::vector<Input>& inputs_;
  std::array<Chunk, 2> sets_;
  Chunk mixed_;
  Index stage_ = -1;
};

// Adds one block's estimates to `out`, which has a row for each sampled function. A row holds the
// function's variance, and then the first-order and the total variance of each input. For a
// classifier, the variances are summed over the class probabilities.
class BlockSums {
 public:
  explicit BlockSums(View out) : out_(out) {}

  // Takes the functions' values at the points of one stage of `BlockPoints`.
  void add(Index stage, std::vector<Matrix> f) {
    if (stage >= 2) return add_input(f, stage - 2);
    (stage == 0 ? a_ : b_) = std::move(f);
    for (std::size_t c = 0; c < b_.size(); ++c) {
      const Eigen::RowVectorXd& centre =
          centres_.emplace_back((a_[c] + b_[c]).colwise().mean() / 2);
      a_[c].rowwise() -= centre;
      b_[c].rowwise() -= centre;
      out_.col(0) += (a_[c].cwiseAbs2() + b_[c].cwiseAbs2()).colwise().mean() / 2;
    }
  }

 private:
  void add_input(const std::vector<Matrix>& f, Index k) {
    for (std::size_t c = 0; c < f.size(); ++c) {
      const Matrix change = (f[c].rowwise() - centres_[c]) - a_[c];
      out_.col(1 + 2 * k) += b_[c].cwiseProduct(change).colwise().mean();
      out_.col(2 + 2 * k) += change.cwiseAbs2().colwise().mean() / 2;
    }
  }

  View out_;
  std::vector<Matrix> a_;
  std::vector<Matrix> b_;
  std::vector<Eigen::RowVectorXd> centres_;
};

// Returns the Sobol index in `column`, averaged over the draws, with a 95% bootstrap interval.
// `sums` has `stride` columns for each block.
SobolIndex summarise(const Matrix& sums, Index stride, Index column, const KeyedRandom& random) {
  const auto share = [&](Index draw, const auto& block_at) {
    double part = 0;
    double whole = 0;
    for (Index b = 0; b < blocks; ++b) {
      const Index first = stride * block_at(b);
      whole += sums(draw, first);
      part += sums(draw, first + column);
    }
    return whole > 0 ? part / whole : 0;
  };
  double mean = 0;
  std::vector<double> spread;
  for (Index draw = 0; draw < sums.rows(); ++draw) {
    mean += share(draw, std::identity()) / static_cast<double>(sums.rows());
    RandomSequence sequence(random, -1 - draw);
    for (Index r = 0; r < resamples; ++r)
      spread.push_back(
          share(draw, [&](Index) { return static_cast<Index>(sequence.bits() % blocks); }));
  }
  std::ranges::sort(spread);
  const std::size_t tail = spread.size() / 40;
  const auto bounded = [](double x) { return std::clamp(x, 0.0, 1.0); };
  return {bounded(mean), bounded(spread[tail]), bounded(spread[spread.size() - 1 - tail])};
}

Sensitivity indices_of(const Matrix& sums, const KeyedRandom& random) {
  const Index stride = sums.cols() / blocks;
  Sensitivity result;
  for (Index column = 1; column < stride; column += 2) {
    result.first_order.push_back(summarise(sums, stride, column, random));
    result.total.push_back(summarise(sums, stride, column + 1, random));
  }
  return result;
}

// Returns the sums of each of the `targets`, with the blocks side by side. The targets go through
// the points together, so that correlated ones share their latent functions' values. Collective.
std::vector<Matrix> sums_of_targets(const LoadedModel& model, RowRange targets, const Box& box,
                                    const SensitivityOptions& options, const Context& context) {
  Team& team = context.team;
  const KeyedRandom random(context.seed, Stream::sensitivity);
  const Index stride = 1 + 2 * std::ssize(model.inputs);
  std::vector<Matrix> sums(targets.count, Matrix::Zero(options.draws, blocks * stride));

  std::optional<BlockPoints> block;
  std::vector<BlockSums> block_sums;
  const RowRange mine = share_of(blocks, team.size(), team.rank());
  Index b = mine.first;
  const auto next = [&]() -> const Chunk* {
    const Chunk* points = block ? block->next() : nullptr;
    if (points != nullptr || b == mine.end()) return points;
    block.emplace(model.inputs, make_block(model.inputs, box, options.points / blocks, random, b));
    block_sums.clear();
    for (Matrix& own : sums) block_sums.emplace_back(columns(view(own), b * stride, stride));
    ++b;
    return block->next();
  };
  std::vector<std::unique_ptr<FunctionDraws>> draws(targets.count);
  const auto first = model.predictors.begin() + targets.first;
  for_each_to_predict({first, first + targets.count}, context, next, [&](const Chunk& points) {
    for (Index k = 0; k < targets.count; ++k) {
      if (!draws[k]) draws[k] = first[k]->draw({0, options.draws}, context.seed, targets.first + k);
      block_sums[k].add(block->stage(), draws[k]->response(points, context.threads));
    }
  });
  for (Matrix& own : sums) team.sum(elements(own));
  return sums;
}

const Input& bounded_input(const LoadedModel& model, const std::string& place,
                           const std::string& name) {
  const Names names = names_of(model.inputs);
  const auto found = find_name(names, name, false);
  if (!found)
    fail(Fault::data, "{}: {} is not an input{}; the inputs are {}", place, shown(name),
         did_you_mean(name, names), some_of(names));
  if (model.inputs[*found].is_category())
    fail(Fault::data, "{}: {} is a category, and has no bounds", place, shown(name));
  return model.inputs[*found];
}

// `cells` are an input's name and its two bounds.
void read_bounds(const LoadedModel& model, const std::string& place, const Names& cells, Box& box,
                 const Notify& warn) {
  const auto read =
      bounded_input(model, place, cells[0]).kind == Input::Kind::date ? parse_time : parse_number;
  const auto lower = read(cells[1]);
  const auto upper = read(cells[2]);
  if (!lower || !upper || *lower > *upper) {
    fail(Fault::data, "{}: {} and {} are not a lower and an upper bound of {}", place,
         shown(cells[1]), shown(cells[2]), shown(cells[0]));
  }
  set_bounds(model, place, cells[0], *lower, *upper, box, warn);
}

void warn_of_unused_columns(const Table& table, const std::vector<Field>& used,
                            const Notify& warn) {
  Names unused;
  for (std::size_t c = 0; c < table.names().size(); ++c) {
    if (std::ranges::count(used, c, &Field::column) == 0) unused.push_back(table.names()[c]);
  }
  if (unused.empty()) return;
  warn(fmt::format("these columns of {} are ignored: {}. Each input is uniform between its bounds",
                   table.title(), some_of(unused)));
}

}  // namespace

OptionTable sensitivity_options() {
  using enum Option::Scope;
  using enum Option::Form;
  return {{"bounds", "FILE", "", launch, path,
           "A table with the columns input,lower,upper. Inputs that it does not list keep their "
           "training ranges."},
          {"points", "N", "8192", launch, value,
           "The number of quasi-Monte Carlo points at which each function is evaluated: at least "
           "256. A power of 2 "
           "is best."},
          {"draws", "N", "100", launch, value,
           "The number of functions to sample from the posterior, from 2 to 1000."},
          seed_option(),
          threads_option()};
}

SensitivityOptions read_sensitivity_options(const OptionReader& given) {
  return {given("bounds").text(), given("points").integer(256, 1 << 20),
          given("draws").integer(2, 1000)};
}

void set_bounds(const LoadedModel& model, const std::string& place, const std::string& name,
                double lower, double upper, Box& box, const Notify& warn) {
  const Input& input = bounded_input(model, place, name);
  if (!std::isfinite(lower) || !std::isfinite(upper) || lower > upper)
    fail(Fault::data, "{}: {} needs two finite bounds, with the lower one first", place,
         shown(name));
  const Features& seen = model.spec().features;
  const double margin = (seen.highest[input.first] - seen.lowest[input.first]) / 20;
  const double middle = std::midpoint(lower, upper);
  const double turns = seen.as_in_training(input.first, middle) - middle;
  if (lower + turns < seen.lowest[input.first] - margin ||
      upper + turns > seen.highest[input.first] + margin) {
    warn(fmt::format("the bounds of {} reach beyond its training range, {} to {}", shown(name),
                     value_text(input, seen.lowest[input.first]),
                     value_text(input, seen.highest[input.first])));
  }
  box.lowest[input.first] = lower;
  box.highest[input.first] = upper;
}

Box read_box(const LoadedModel& model, const std::string& path, Team& team, const Notify& warn) {
  Box box{model.spec().features.lowest, model.spec().features.highest};
  if (path.empty()) return box;
  Table table(TableFiles{{path}}, team);
  table.count_rows(team);
  std::vector<Field> fields;
  for (const char* name : {"input", "lower", "upper"}) {
    if (const auto found = find_name(table.names(), name, false))
      fields.push_back({.column = *found, .label = true});
  }
  const bool by_rows =
      fields.size() == 3 || (table.names().size() == 3 && table.content(0) == Content::words);
  if (fields.size() == 3) {
    warn_of_unused_columns(table, fields, warn);
  } else {
    fields.clear();
    for (std::size_t c = 0; c < table.names().size(); ++c)
      fields.push_back({.column = c, .label = true});
  }
  if (by_rows ? table.rows() > most_columns : table.rows() != 2) {
    fail(Fault::data,
         "{} must have the columns input,lower,upper, or else a column for each input and two rows",
         path);
  }
  team.each([&] {
    Chunk rows;
    LabelCodes words;
    table.read(0, table.rows(), fields, rows, words);
    const auto text = [&](Index c, Index i) { return words.text(rows.cells(c, i)); };
    for (Index i = 0; by_rows && i < rows.count(); ++i)
      read_bounds(model, table.locate(i), {text(0, i), text(1, i), text(2, i)}, box, warn);
    for (Index c = 0; !by_rows && c < std::ssize(fields); ++c)
      read_bounds(model, path, {table.names()[c], text(c, 0), text(c, 1)}, box, warn);
  });
  return box;
}

std::vector<Sensitivity> sobol_indices(const LoadedModel& model, RowRange targets, const Box& box,
                                       const SensitivityOptions& options, const Context& context) {
  const Index count = std::ssize(model.inputs);
  if (count > most_inputs)
    fail(Fault::options, "sensitivity takes up to {} inputs, and the model has {}", most_inputs,
         count);
  const KeyedRandom random(context.seed, Stream::sensitivity);
  constexpr Index most_values = Index{1} << 24;  // of all targets at one block's points
  const Index at_once =
      model.is_correlated() ? 1 + most_values / (options.points / blocks * options.draws) : 1;
  std::vector<Sensitivity> result;
  Matrix together = Matrix::Zero(options.draws, blocks * (1 + 2 * count));
  for (Index first = targets.first; first < targets.end(); first += at_once) {
    const RowRange some{first, std::min(at_once, targets.end() - first)};
    for (const Matrix& sums : sums_of_targets(model, some, box, options, context)) {
      result.push_back(indices_of(sums, random));
      together += sums;
    }
  }
  result.push_back(indices_of(together, random));
  return result;
}

}  // namespace shardgp
