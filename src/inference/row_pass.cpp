#include "inference/row_pass.hpp"

#include <algorithm>
#include <cmath>

#include "core/threads.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

// Visits everything that the allreduce carries, as runs of doubles. Of a Gram matrix that is
// only the lower triangle.
void for_each_run(RowPass::Worker& worker, const auto& visit) {
  const auto triangle = [&](Matrix& a) {
    for (Index j = 0; j < a.cols(); ++j) visit(Vector::Map(&a(j, j), a.rows() - j));
  };
  visit(Vector::Map(&worker.value, 1));
  visit(Vector::Map(worker.tallies.data(), std::ssize(worker.tallies)));
  visit(Vector::Map(worker.sums.gradient.data(), worker.sums.gradient.size()));
  visit(Vector::Map(worker.sums.p.data(), worker.sums.p.size()));
  for (Matrix& gram : worker.sums.gram) triangle(gram);
  triangle(worker.sums.gram_c);
}

}  // namespace

RowPass::RowPass(const Gp& gp, const Setting& setting)
    : gp_(gp), setting_(setting), layer_(gp.prior()), workers_(setting.threads) {}

RowPass::Worker& RowPass::run(Point& at, Rows& rows, Index step, Detail detail, double offset,
                              const Extra& extra) {
  Team& team = *setting_.team;
  const simd::FlushSubnormals flush;
  detail.unexplained = gp_.likelihood().uses_unexplained();
  backward_ = detail.grams || detail.gradient;
  gp_.parameters().constrain(at.theta, values_);
  const bool factorised = layer_.set_prior(values_, at.nugget, at.jitter);
  layer_.set_posterior(at.q, detail);
  for (Worker& worker : workers_) {
    layer_.clear(worker.sums);
    worker.value = 0;
    worker.tallies = {};
    worker.tile.seed = setting_.seed;
    worker.tile.step = step;
  }
  Worker& first = workers_.front();
  first.value = !factorised ? NAN : team.leads() ? offset : 0;

  Index size = Team::control_size;
  for_each_run(first, [&](const auto& run) { size += run.size(); });
  wire_.resize(size);
  rows.rewind();
  chunk_ = nullptr;
  team.sum_after([&] { return factorised && advance(rows, extra); }, [&] { pack(); }, wire_);
  unpack();
  return first;
}

// Gives each thread a few tiles of the current chunk.
bool RowPass::advance(Rows& rows, const Extra& extra) {
  constexpr Index tiles_per_thread = 16;
  Profile& profile = setting_.team->profile();
  if (chunk_ == nullptr || done_ == chunk_->count()) {
    const Profile::Scope scope(profile, Phase::read);
    chunk_ = rows.next();
    done_ = 0;
    return chunk_ != nullptr;
  }
  const Profile::Scope scope(profile, Phase::row_pass);
  const Index threads = setting_.threads;

  const Index count = std::min(chunk_->count() - done_, tiles_per_thread * threads * tile_rows);
  on_threads(setting_.threads, [&](int thread) {
    const simd::FlushSubnormals flush;
    Worker& worker = workers_[thread];
    const Index end = done_ + count * (thread + 1) / threads;
    for (Index first = done_ + count * thread / threads; first < end; first += tile_rows) {
      encode_tile(gp_.spec(), setting_.placement, *chunk_, first, std::min(tile_rows, end - first),
                  worker.tile);
      process(worker, extra);
    }
  });
  done_ += count;
  profile.reassign(std::exchange(workers_[0].work.kernel_seconds, 0), Phase::row_pass,
                   Phase::kernel);
  profile.count_flops(static_cast<double>(count) * layer_.flops_per_row());
  return true;
}

void RowPass::process(Worker& worker, const Extra& extra) const {
  const Tile& tile = worker.tile;
  layer_.forward(*tile.x, worker.work);
  worker.slopes.mean.shape(tile.count(), gp_.prior().latents);
  worker.slopes.variance.shape(tile.count(), gp_.prior().latents);
  worker.slopes.unexplained.shape(tile.count());
  worker.value +=
      gp_.likelihood().row_terms(values_, tile, worker.work.q, worker.slopes, worker.sums.gradient);
  if (extra) extra(worker);
  if (backward_) layer_.backward(*tile.x, worker.slopes, worker.work, worker.sums);
}

void RowPass::pack() {
  wire_.setZero();
  for (Worker& worker : workers_) {
    Index at = 0;
    for_each_run(worker, [&](const auto& run) {
      wire_.segment(at, run.size()) += run;
      at += run.size();
    });
  }
}

void RowPass::unpack() {
  Index at = 0;
  for_each_run(workers_.front(), [&](auto run) {
    run = wire_.segment(at, run.size());
    at += run.size();
  });
}

void RowPass::finish(const Point& at, LayerSums& sums, Vector& gradient) {
  const simd::FlushSubnormals flush;
  layer_.finish(sums);
  gradient = sums.gradient;
  gp_.parameters().pull_back(at.theta, gradient);
}

}  // namespace shardgp
