#include "objectives/row_pass.hpp"

#include <algorithm>
#include <cmath>

#include "core/threads.hpp"
#include "linalg/products.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

// Returns the arrays that are summed over the threads and the ranks.
std::vector<std::span<double>> sums_of(RowPass::Worker& worker) {
  std::vector<std::span<double>> all = {{&worker.value, 1},
                                        elements(worker.tallies.sums),
                                        elements(worker.gradient),
                                        elements(worker.curvature.values)};
  for (RowPass::Stage& stage : worker.stages) {
    all.push_back(elements(stage.sums.p));
    all.push_back(elements(stage.sums.k_g));
    for (Triangle& gram : stage.sums.gram) all.push_back(elements(gram.values));
    all.push_back(elements(stage.sums.gram_c.values));
  }
  return all;
}

View as_column(std::span<double> values) { return {values.data(), std::ssize(values), 1}; }

}  // namespace

RowPass::RowPass(const Gp& gp, TargetColumns columns, const Context& context)
    : gp_(gp),
      columns_(columns),
      context_(context),
      samples_(gp.is_deep() ? gp.spec().design.samples : 1) {
  if (gp.has_predictive_objective()) path_noise_ = path_noise(gp.last().first_latent, samples_);
  release_memory();
}

void RowPass::release_memory() {
  layers_.clear();
  for (const Prior& prior : gp_.layers()) layers_.emplace_back(prior, Cores(context_));
  workers_ = std::vector<Worker>(context_.threads);
  for (Worker& worker : workers_) worker.stages.resize(layers_.size());
}

RowPass::Worker& RowPass::run(ModelState& at, Rows& rows, Index step, PassRequest request,
                              double offset, const Extra& extra) {
  Team& team = context_.team;
  const simd::FlushSubnormals flush;
  request.unexplained = gp_.likelihood().uses_unexplained();
  precision_ = request.precision;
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
  on_threads(context_.threads, [&](int thread) {
    Worker& worker = workers_[thread];
    for (std::size_t l = 0; l < layers_.size(); ++l) layers_[l].pass().clear(worker.stages[l].sums);
    worker.gradient.setZero(values_.size());
    worker.value = 0;
    worker.tallies = {};
    worker.curvature.set_zero(request.grams && gp_.has_predictive_objective() ? gp_.last().m : 0);
    worker.tile.seed = context_.seed;
    worker.tile.step = step;
  });
  Worker& first = workers_.front();
  first.value = !factorised ? NAN : team.leads() ? offset : 0;

  rows.rewind();
  chunk_ = nullptr;
  sum_over_cores([&] { return factorised && advance(rows, extra); });
  return first;
}

// Small arrays share one allreduce with the control word. Large ones are summed in place
// afterwards.
void RowPass::sum_over_cores(const Team::Work& work) {
  constexpr std::size_t most_copied = 1 << 16;
  Team& team = context_.team;
  std::vector<std::span<double>> small;
  std::vector<std::span<double>> large;
  Index size = Team::control_size;
  for (const std::span<double> values : sums_of(total())) {
    (values.size() <= most_copied ? small : large).push_back(values);
    if (values.size() <= most_copied) size += std::ssize(values);
  }
  allreduce_buffer_.resize(size);
  const auto for_each_small = [&](const auto& visit) {
    for (double* place = allreduce_buffer_.data(); const std::span<double> values : small)
      visit(as_column(values),
            as_column({std::exchange(place, place + values.size()), values.size()}));
  };
  team.sum_after(
      [&] {
        if (work()) return true;
        add_up_threads();
        return false;
      },
      [&] { for_each_small([](const View& values, View place) { place = values; }); },
      allreduce_buffer_);
  for_each_small([](View values, const View& place) { values = place; });
  const Profile::Scope scope(team.profile(), Phase::allreduce);
  for (const std::span<double> values : large) team.sum(values);
}

// Each thread adds up its own share of every array.
void RowPass::add_up_threads() {
  if (context_.threads == 1) return;
  std::vector<std::vector<std::span<double>>> sums;
  for (Worker& worker : workers_) sums.push_back(sums_of(worker));
  on_threads(context_.threads, [&](int thread) {
    for (std::size_t i = 0; i < sums[0].size(); ++i) {
      const RowRange mine = share_of(std::ssize(sums[0][i]), context_.threads, thread);
      for (std::size_t other = 1; other < sums.size(); ++other) {
        as_column(sums[0][i].subspan(mine.first, mine.count)) +=
            as_column(sums[other][i].subspan(mine.first, mine.count));
      }
    }
  });
}

// Gives each thread a few tiles of the current chunk to process, or reads the next chunk if this
// one is finished. Returns false when no rows are left.
bool RowPass::advance(Rows& rows, const Extra& extra) {
  // At a large m fewer tiles make a turn, so that a stop request is still seen soon.
  const Index squares =
      gp_.last().m * gp_.last().m * (gp_.last().first_latent + gp_.last().latents);
  const Index tiles_per_thread = std::clamp<Index>((Index{1} << 26) / squares, 1, 16);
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
      gp_.has_predictive_objective() ? process_predictive(worker) : process(worker, extra);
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

void RowPass::forward(Worker& worker, std::size_t l) const {
  Stage& stage = worker.stages[l];
  layers_[l].pass().forward(l == 0 ? *worker.tile.x : *worker.stages[l - 1].hidden.output,
                            stage.work);
  if (l + 1 == layers_.size()) (*stage.work.q.mean).col(0) += *worker.tile.offset;
  stage.slopes.clear(worker.tile.count(), gp_.layers()[l].latents);
}

void RowPass::backward(Worker& worker, std::size_t l) const {
  Stage& stage = worker.stages[l];
  Stage* const below = l == 0 ? nullptr : &worker.stages[l - 1];
  const KernelGradient out{worker.gradient, gp_.layers()[l].z(worker.gradient),
                           below == nullptr ? no_gradient() : *below->hidden.gradient};
  layers_[l].pass().backward(below == nullptr ? *worker.tile.x : *below->hidden.output,
                             stage.slopes, stage.work, stage.sums, out);
  if (below != nullptr) below->hidden.pull_back(below->slopes);
}

// The first layer's inputs are the same for all paths, so they start at its marginals.
void RowPass::follow_path(Worker& worker, Index path) const {
  for (std::size_t l = 1; l < layers_.size(); ++l) {
    Stage& below = worker.stages[l - 1];
    draw_noise(worker.tile, path, l, below.hidden.noise);
    below.hidden.draw(below.work.q);
    forward(worker, l);
  }
}

void RowPass::process(Worker& worker, const Extra& extra) const {
  *worker.tile.weight /= static_cast<double>(samples_);
  forward(worker, 0);
  for (Index sample = 0; sample < samples_; ++sample) {
    follow_path(worker, sample);
    worker.value += gp_.likelihood().row_terms(values_, worker.tile, worker.last().work.q,
                                               worker.last().slopes, worker.gradient);
    if (extra) extra(worker);
    for (std::size_t l = layers_.size() - 1; backward_ && l > 0; --l) backward(worker, l);
  }
  if (backward_) backward(worker, 0);
}

// A row's derivatives depend on all its paths. So each path's arrays are set aside on the way
// forward, and taken up again on the way back.
void RowPass::process_predictive(Worker& worker) const {
  while (std::ssize(worker.paths) < samples_) worker.paths.emplace_back(layers_.size());
  const auto exchange = [&](Index path) {
    for (std::size_t l = 1; l < layers_.size(); ++l) {
      std::swap(worker.stages[l - 1].hidden, worker.paths[path][l - 1].hidden);
      std::swap(worker.stages[l].work, worker.paths[path][l].work);
      std::swap(worker.stages[l].slopes, worker.paths[path][l].slopes);
    }
  };
  const Gaussian& likelihood = *gp_.gaussian();
  worker.terms.begin(worker.tile.count(), samples_);
  forward(worker, 0);
  for (Index path = 0; path < samples_; ++path) {
    exchange(path);
    follow_path(worker, path);
    worker.terms.set_path(path, likelihood, values_, worker.tile, worker.last().work.q);
    exchange(path);
  }
  worker.value += worker.terms.conclude(likelihood, worker.tile, worker.gradient);
  if (!backward_) return;
  for (Index path = 0; path < samples_; ++path) {
    exchange(path);
    worker.terms.slopes_of(path, worker.last().slopes);
    add_weighted_gram(*worker.last().work.a, worker.terms.curvature_of(path), worker.curvature,
                      precision_);
    for (std::size_t l = layers_.size() - 1; l > 0; --l) backward(worker, l);
    exchange(path);
  }
  backward(worker, 0);
}

// Samples come in antithetic pairs (ε and −ε), which cancels most of the gradient's noise.
void RowPass::draw_noise(const Tile& tile, Index sample, std::size_t layer, Buffer& noise) const {
  const KeyedRandom random(tile.seed, Stream::layers, tile.step);
  const Index width = gp_.layers()[layer].d;
  const Index first = (sample / 2 * std::ssize(layers_) + static_cast<Index>(layer)) * width;
  View out = noise.shape(width, tile.count());
  if (path_noise_.size() > 0) {
    out.colwise() = path_noise_.col(sample).segment(gp_.layers()[layer - 1].first_latent, width);
    return;
  }
  if (sample % 2 == 1) {
    out = -out;
    return;
  }
  for (Index i = 0; i < tile.count(); ++i)
    random.fill_normal(tile.number[i], first, elements(out.col(i)));
}

void RowPass::finish(const ModelState& at, Vector& gradient) {
  const simd::FlushSubnormals flush;
  gradient = total().gradient;
  for (std::size_t l = 0; l < layers_.size(); ++l)
    layers_[l].pass().finish(total().stages[l].sums, gradient);
  gp_.parameters().pull_back(at.theta, gradient);
}

}  // namespace shardgp
