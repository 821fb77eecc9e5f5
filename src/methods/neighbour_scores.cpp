#include "methods/neighbour_scores.hpp"

#include "core/threads.hpp"
#include "data/column_statistics.hpp"
#include "likelihoods/special.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

// Adds one row's part of the `SampleScores`. Its neighbours are in order of distance, so the same
// factorisation serves for the nearer `half`.
void add_scores(LocalGp& local, Index half, double unit, ExactSums& sums) {
  const Elimination& matrix = local.matrix();
  const Index k = matrix.size() - 2;
  double variance = std::max(matrix(k, k), local.least_variance());
  double error = matrix(k + 1, k);
  sums.add(0, -special::log_normal_pdf(error, variance));
  sums.add(1, error * error / unit);
  for (Index j = half; j < k; ++j) {
    variance += matrix(k, j) * matrix(k, j);
    error += matrix(k, j) * matrix(k + 1, j);
  }
  sums.add(2, -special::log_normal_pdf(error, variance));
}

RowScorer usual_scorer(const Gp& gp, Index neighbours) {
  return [half = neighbours / 2, unit = gp.spec().target.variance](LocalGp& local, const ConstView&,
                                                                   ExactSums& sums) {
    add_scores(local, half, unit, sums);
  };
}

SampleScores as_scores(const Vector& means) { return {means[0], means[1], means[2]}; }

}  // namespace

NeighbourSample::NeighbourSample(const Shard& shard, TargetColumns columns, KeptRows& kept,
                                 Index count, const Context& context, std::uint64_t substream)
    : regions_(kept.regions), context_(context), count_(std::min(count, shard.table_rows())) {
  context.team.each([&] {
    const KeyedRandom random(context.seed, Stream::ordering, substream);
    rows_ = kept.coder.encode(own_sample(shard, count_, random), columns);
  });
}

SampleScores NeighbourSample::left_out(const Gp& gp, const ModelState& at, Index neighbours) const {
  return as_scores(left_out_means(gp, at, neighbours, 3, usual_scorer(gp, neighbours)));
}

Vector NeighbourSample::left_out_means(const Gp& gp, const ModelState& at, Index neighbours,
                                       Index count, const RowScorer& scorer) const {
  const Vector metric = neighbour_metric(gp, gp.parameters().constrain(at.theta));
  return means(gp, at, rows_, {neighbours, Candidates::others, metric}, count, scorer);
}

// The keys are random, so the rows with keys below a limit are a random part of the table. A row's
// gap reaches to the nearest of them.
SampleScores NeighbourSample::in_gaps(const Gp& gp, const ModelState& at, Index neighbours,
                                      const Vector& metric) const {
  const double largest = std::clamp(static_cast<double>(regions_.total_rows()) / 30, 1.0, 3000.0);
  const KeyedRandom random(context_.seed, Stream::ordering, 4);
  Matrix queries = rows_;
  for (Index i = 0; i < queries.cols(); ++i) {
    double& key = queries(metric.size(), i);
    key = RowCoder::key_limit * std::pow(largest, -random.uniform(static_cast<Index>(key)));
  }
  Neighbourhoods edges;
  regions_.find(queries, {1, Candidates::earlier, metric}, context_, edges);
  for (Index i = 0; i < queries.cols(); ++i)
    queries(metric.size(), i) = edges.of(i).bottomRows(1).sum();
  return as_scores(means(gp, at, queries, {neighbours, Candidates::beyond, metric}, 3,
                         usual_scorer(gp, neighbours)));
}

Vector NeighbourSample::means(const Gp& gp, const ModelState& at, const Matrix& queries,
                              const NeighbourRule& rule, Index count,
                              const RowScorer& scorer) const {
  Team& team = context_.team;
  const Vector values = gp.parameters().constrain(at.theta);
  std::vector sums(context_.threads, ExactSums(count));
  Neighbourhoods found;
  for (Index first = 0; team.any(first < queries.cols());) {
    if (team.stopping()) throw Stopped();
    const ConstView some =
        columns(queries, first, std::min(regions_.queries_at_a_time(rule), queries.cols() - first));
    regions_.find(some, rule, context_, found);
    const auto on_thread = [&](int thread) {
      const simd::FlushSubnormals flush;
      LocalGp local(gp, values, at.jitter, some.rows());
      for (Index i = thread; i < some.cols(); i += context_.threads) {
        local.condition(found.of(i), some.col(i).data(), true);
        scorer(local, found.of(i), sums[thread]);
      }
    };
    team.each([&] { on_threads(context_.threads, on_thread); });
    first += some.cols();
  }
  for (const ExactSums& part : std::span(sums).subspan(1)) sums[0].merge(part);
  team.sum(sums[0].parts());
  return sums[0].totals() / static_cast<double>(count_);
}

}  // namespace shardgp
