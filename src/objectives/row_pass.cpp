#include "objectives/row_pass.hpp"

#include <algorithm>
#include <cmath>

#include "core/threads.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

// Calls `visit` on each contiguous array of doubles that the allreduce sums. For a Gram matrix it
// visits only the lower triangle.
void for_each_run(RowPass::Worker& worker, const auto& visit) {
  const auto triangle = [&](Matrix& a) {
    for (Index j = 0; j < a.cols(); ++j) visit(Vector::Map(&a(j, j), a.rows() - j));
  };
  visit(Vector::Map(&worker.value, 1));
  visit(Vector::Map(worker.extra_sums.data(), std::ssize(worker.extra_sums)));
  visit(Vector::Map(worker.gradient.data(), worker.gradient.size()));
  for (RowPass::Stage& stage : worker.stages) {
    visit(Vector::Map(stage.sums.p.data(), stage.sums.p.size()));
    visit(Vector::Map(stage.sums.k_g.data(), stage.sums.k_g.size()));
    for (Matrix& gram : stage.sums.gram) triangle(gram);
    triangle(stage.sums.gram_c);
  }
}

}  // namespace

RowPass::RowPass(const Gp& gp, TargetColumns columns, const Context& context)
    : gp_(gp),
      columns_(columns),
      context_(context),
      layers_(gp.layers().begin(), gp.layers().end()),
      samples_(gp.is_deep() ? gp.spec().design.samples : 1),
      workers_(context.threads) {
  for (Worker& worker : workers_) worker.stages.resize(layers_.size());
}

RowPass::Worker& RowPass::run(ModelState& at, Rows& rows, Index step, PassRequest request,
                              double offset, const Extra& extra) {
  Team& team = context_.team;
  const simd::FlushSubnormals flush;
  request.unexplained = gp_.likelihood().uses_unexplained();
  backward_ = request.grams || request.gradient;
  gp_.parameters().constrain(at.theta, values_);
  bool factorised = true;
  for (std::size_t l = 0; l < layers_.size(); ++l) {
    const double jitter = at.jitter;
    factorised = layers_[l].set_prior(values_, at.nugget, at.jitter) && factorised;
    layers_[l].set_posterior(gp_.layers()[l].q(at), request);
    if (l > 0 && factorised && at.jitter != jitter)  // all layers must use the same jitter
      return run(at, rows, step, request, offset, extra);
  }
  for (Worker& worker : workers_) {
    for (std::size_t l = 0; l < layers_.size(); ++l) layers_[l].pass().clear(worker.stages[l].sums);
    worker.gradient.setZero(values_.size());
    worker.value = 0;
    worker.extra_sums = {};
    worker.tile.seed = context_.seed;
    worker.tile.step = step;
  }
  Worker& first = workers_.front();
  first.value = !factorised ? NAN : team.leads() ? offset : 0;

  Index size = Team::control_size;
  for_each_run(first, [&](const auto& run) { size += run.size(); });
  allreduce_buffer_.resize(size);
  rows.rewind();
  chunk_ = nullptr;
  team.sum_after([&] { return factorised && advance(rows, extra); }, [&] { pack(); },
                 allreduce_buffer_);
  unpack();
  return first;
}

// Gives each thread a few tiles of the current chunk to process, or reads the next chunk if this
// one is finished. Returns false when no rows are left.
bool RowPass::advance(Rows& rows, const Extra& extra) {
  constexpr Index tiles_per_thread = 16;
  Profile& profile = context_.team.profile();
  if (chunk_ == nullptr || done_ == chunk_->count()) {
    const Profile::Scope scope(profile, Phase::read);
    chunk_ = rows.next();
    done_ = 0;
    return chunk_ != nullptr;
  }
  const Profile::Scope scope(profile, Phase::row_pass);
  const Index threads = context_.threads;

  const Index count = std::min(chunk_->count() - done_, tiles_per_thread * threads * tile_rows);
  on_threads(context_.threads, [&](int thread) {
    const simd::FlushSubnormals flush;
    Worker& worker = workers_[thread];
    const Index end = done_ + count * (thread + 1) / threads;
    for (Index first = done_ + count * thread / threads; first < end; first += tile_rows) {
      encode_tile(gp_.spec(), columns_, *chunk_, first, std::min(tile_rows, end - first),
                  worker.tile);
      process(worker, extra);
    }
  });
  done_ += count;
  for (std::size_t l = 0; l < layers_.size(); ++l) {
    profile.reassign(std::exchange(workers_[0].stages[l].work.kernel_seconds, 0), Phase::row_pass,
                     Phase::kernel);
    profile.count_flops(
        static_cast<double>(count * (l > 0 ? samples_ : 1)) *
        static_cast<double>(layers_[l].pass().products_per_row() * gp_.last().m * gp_.last().m));
  }
  return true;
}

void RowPass::process(Worker& worker, const Extra& extra) const {
  Tile& tile = worker.tile;
  std::vector<Stage>& stages = worker.stages;
  const auto input = [&](std::size_t l) { return l == 0 ? *tile.x : *stages[l - 1].hidden.output; };
  const auto forward = [&](std::size_t l) {
    layers_[l].pass().forward(input(l), stages[l].work);
    if (l + 1 == stages.size()) (*stages[l].work.q.mean).col(0) += *tile.offset;
    stages[l].slopes.clear(tile.count(), gp_.layers()[l].latents);
  };
  const auto backward = [&](std::size_t l) {
    const KernelGradient out{worker.gradient, gp_.layers()[l].z(worker.gradient),
                             l == 0 ? no_gradient() : *stages[l - 1].hidden.gradient};
    layers_[l].pass().backward(input(l), stages[l].slopes, stages[l].work, stages[l].sums, out);
    if (l > 0) stages[l - 1].hidden.pull_back(stages[l - 1].slopes);
  };

  // The first layer's inputs are the same for all samples.
  *tile.weight /= static_cast<double>(samples_);
  forward(0);
  for (Index sample = 0; sample < samples_; ++sample) {
    for (std::size_t l = 1; l < layers_.size(); ++l) {
      draw_noise(tile, sample, l, stages[l - 1].hidden.noise);
      stages[l - 1].hidden.draw(stages[l - 1].work.q);
      forward(l);
    }
    worker.value += gp_.likelihood().row_terms(values_, tile, worker.last().work.q,
                                               worker.last().slopes, worker.gradient);
    if (extra) extra(worker);
    for (std::size_t l = layers_.size() - 1; backward_ && l > 0; --l) backward(l);
  }
  if (backward_) backward(0);
}

// Samples come in antithetic pairs (ε and −ε), which cancels most of the gradient's noise.
void RowPass::draw_noise(const Tile& tile, Index sample, std::size_t layer, Buffer& noise) const {
  const KeyedRandom random(tile.seed, Stream::layers, tile.step);
  const Index width = gp_.layers()[layer].d;
  const Index first = (sample / 2 * std::ssize(layers_) + static_cast<Index>(layer)) * width;
  View out = noise.shape(width, tile.count());
  if (sample % 2 == 1) {
    out = -out;
    return;
  }
  for (Index i = 0; i < tile.count(); ++i)
    random.fill_normal(tile.number[i], first, elements(out.col(i)));
}

void RowPass::pack() {
  allreduce_buffer_.setZero();
  for (Worker& worker : workers_) {
    Index at = 0;
    for_each_run(worker, [&](const auto& run) {
      allreduce_buffer_.segment(at, run.size()) += run;
      at += run.size();
    });
  }
}

void RowPass::unpack() {
  Index at = 0;
  for_each_run(workers_.front(), [&](auto run) {
    run = allreduce_buffer_.segment(at, run.size());
    at += run.size();
  });
}

void RowPass::finish(const ModelState& at, Vector& gradient) {
  const simd::FlushSubnormals flush;
  Worker& total = workers_.front();
  gradient = total.gradient;
  for (std::size_t l = 0; l < layers_.size(); ++l)
    layers_[l].pass().finish(total.stages[l].sums, gradient);
  gp_.parameters().pull_back(at.theta, gradient);
}

}  // namespace shardgp
