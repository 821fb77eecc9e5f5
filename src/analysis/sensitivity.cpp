#include "analysis/sensitivity.hpp"

#include <bit>

#include "analysis/input_tables.hpp"
#include "analysis/tasks.hpp"
#include "methods/verdict.hpp"
#include "options/job_options.hpp"
#include "predict/rounds.hpp"

namespace shardgp {
namespace {

// The points come in blocks, each a Sobol net with a random shift of its own. Resampling the
// blocks then measures the error of the integration.
constexpr Index blocks = 16;
constexpr Index resamples = 40;
constexpr Index reference_draws = 4;

// Returns two independent sets of `count` points.
std::array<Chunk, 2> make_block(const InputSpace& space, Index count, const KeyedRandom& random,
                                Index block) {
  const Matrix points = sobol_points(2 * space.size(), {0, count}, random, block);
  const auto set = [&](Index s) {
    return space.rows_at(Matrix(points(Eigen::seqN(s, space.size(), 2), Eigen::indexing::all)),
                         (2 * block + s) * count);
  };
  return {set(0), set(1)};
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
  explicit BlockSums(const Eigen::Ref<Matrix>& out) : out_(out) {}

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

  Eigen::Ref<Matrix> out_;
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

// Computes the sums of some targets. Each has a row for each draw, with the blocks side by side.
//
// The draws differ far less from each other than the blocks do. So each draw is evaluated at only a
// few of the blocks, and a few reference draws at all of them. A draw's sums are those of the
// reference, plus its mean difference from the reference at its own blocks.
class SumsOfDraws {
 public:
  SumsOfDraws(const LoadedModel& model, const InputSpace& space, const SensitivityOptions& options,
              Index all_targets, const Context& context, const Notify& progress)
      : model_(model),
        space_(space),
        options_(options),
        context_(context),
        groups_(options.draws < 4 * reference_draws
                    ? 1
                    : static_cast<Index>(std::bit_floor<std::uint64_t>(
                          std::clamp<Index>(options.points / 1024, 1, 8)))),
        lines_("Sampling functions", context.team, progress),
        all_work_(all_targets * mine_.count * (2 + space.size()) *
                  (options.draws / groups_ + (groups_ > 1 ? reference_draws : 0))) {}

  // Collective.
  std::vector<Matrix> of(RowRange targets) {
    std::vector<Matrix> sums = evaluate(targets, {0, options_.draws}, groups_);
    if (groups_ == 1) return sums;
    const std::vector<Matrix> references = evaluate(targets, {options_.draws, reference_draws}, 1);
    for (Index k = 0; k < targets.count; ++k) {
      const Matrix reference = references[k].colwise().mean().eval().reshaped(stride_, blocks);
      for (Index group = 0; group < groups_; ++group) {
        const RowRange own = share_of(blocks, groups_, group);
        const RowRange draws = share_of(options_.draws, groups_, group);
        for (Index j = draws.first; j < draws.end(); ++j) {
          Matrix row = sums[k].row(j).eval().reshaped(stride_, blocks);
          const Vector excess = (row - reference).middleCols(own.first, own.count).rowwise().mean();
          row = reference.colwise() + excess;
          sums[k].row(j) = row.reshaped().transpose();
        }
      }
    }
    return sums;
  }

 private:
  // Deals the draws with these `numbers`, and the blocks, out into `groups`, and evaluates each
  // group's draws at its blocks. The targets go through the points together, so that correlated
  // ones share their latent functions' values.
  std::vector<Matrix> evaluate(RowRange targets, RowRange numbers, Index groups) {
    const KeyedRandom random(context_.seed, Stream::sensitivity);
    std::vector<Matrix> sums(targets.count, Matrix::Zero(numbers.count, blocks * stride_));
    std::unique_ptr<BlockPoints> block;
    std::vector<BlockSums> block_sums;
    std::vector<std::unique_ptr<FunctionDraws>> draws;
    RowRange own;
    Index b = mine_.first;
    const auto next = [&]() -> const Chunk* {
      const Chunk* points = block ? block->next() : nullptr;
      if (points != nullptr || b == mine_.end()) return points;
      block = std::make_unique<BlockPoints>(
          space_.inputs(), make_block(space_, options_.points / blocks, random, b));
      if (b % (blocks / groups) == 0) draws.clear();
      own = share_of(numbers.count, groups, b / (blocks / groups));
      block_sums.clear();
      for (Matrix& all : sums)
        block_sums.emplace_back(all.block(own.first, b * stride_, own.count, stride_));
      ++b;
      return block->next();
    };
    const auto first = model_.predictors.begin() + targets.first;
    for_each_to_predict({first, first + targets.count}, context_, next, [&](const Chunk& points) {
      for (Index k = 0; k < targets.count; ++k) {
        if (k == std::ssize(draws)) {
          draws.push_back(first[k]->draw({numbers.first + own.first, own.count}, context_.seed,
                                         targets.first + k));
        }
        block_sums[k].add(block->stage(), draws[k]->response(points, context_.threads));
      }
      lines_.reach(work_ += targets.count * own.count, all_work_);
    });
    for (Matrix& all : sums) context_.team.sum(elements(all));
    return sums;
  }

  const LoadedModel& model_;
  const InputSpace& space_;
  const SensitivityOptions& options_;
  const Context& context_;
  const Index stride_ = 1 + 2 * space_.size();
  const RowRange mine_ = share_of(blocks, context_.team.size(), context_.team.rank());
  const Index groups_;
  ProgressLines lines_;
  const Index all_work_;  // this rank's evaluations of one draw at one set of points
  Index work_ = 0;
};

}  // namespace

OptionTable sensitivity_options() {
  using enum Option::Scope;
  using enum Option::Form;
  return {bounds_option(),
          distributions_option(),
          {"points", "N", "8192", launch, value,
           "The number of quasi-Monte Carlo points: at least 256. A power of 2 is best."},
          {"draws", "N", "100", launch, value,
           "The number of functions to sample from the posterior, from 2 to 1000."},
          seed_option(),
          threads_option()};
}

SensitivityOptions read_sensitivity_options(const OptionReader& given) {
  if (!given("bounds").text().empty() && !given("inputs").text().empty())
    fail(Fault::options, "give --bounds or --inputs, not both");
  return {given("bounds").text(), given("inputs").text(), given("points").integer(256, 1 << 20),
          given("draws").integer(2, 1000)};
}

InputSpace sensitivity_space(const LoadedModel& model, const SensitivityOptions& options,
                             Team& team, const Notify& warn) {
  warn_of_constant_targets(model, warn);
  InputSpace space(model);
  read_bounds(options.bounds, space, team, warn);
  read_distributions(options.inputs, space, team, warn);
  return space;
}

std::vector<Sensitivity> sobol_indices(const LoadedModel& model, RowRange targets,
                                       const InputSpace& space, const SensitivityOptions& options,
                                       const Context& context, const Notify& progress) {
  require_few_inputs(space, "sensitivity");
  SumsOfDraws all_sums(model, space, options, targets.count, context, progress);
  const KeyedRandom random(context.seed, Stream::sensitivity);
  constexpr Index most_values = Index{1} << 24;  // of all targets at one block's points
  const Index at_once =
      model.is_correlated() ? 1 + most_values / (options.points / blocks * options.draws) : 1;
  std::vector<Sensitivity> result;
  Matrix together = Matrix::Zero(options.draws, blocks * (1 + 2 * space.size()));
  for (Index first = targets.first; first < targets.end(); first += at_once) {
    const RowRange some{first, std::min(at_once, targets.end() - first)};
    for (const Matrix& sums : all_sums.of(some)) {
      result.push_back(indices_of(sums, random));
      together += sums;
    }
  }
  result.push_back(indices_of(together, random));
  return result;
}

}  // namespace shardgp
