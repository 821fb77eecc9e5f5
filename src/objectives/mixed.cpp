#include <cmath>

#include "core/threads.hpp"
#include "linalg/blas.hpp"
#include "linalg/products.hpp"
#include "linalg/simd.hpp"
#include "model/conjugate.hpp"
#include "model/mixed_layer.hpp"
#include "objectives/objective.hpp"

namespace shardgp {
namespace {

using blas::Op;

// Everything that is summed over the rows, in one array for the allreduce. G is held as one panel
// of m columns for each latent function, from the diagonal block down.
class MixedSums {
 public:
  void clear(Index parameters, Index m, Index latents, PassRequest request) {
    parameters_ = parameters;
    m_ = m;
    latents_ = latents;
    b_width_ = request.gradient ? latents * m : 0;
    all.setZero(panel_start(request.grams ? latents : 0) + Team::control_size);
  }

  double& value() { return all[0]; }
  View gradient() { return {&all[1], parameters_, 1}; }
  View p() { return {&all[1 + parameters_], m_, latents_}; }
  View b() { return {p().data() + m_ * latents_, m_, b_width_}; }
  View panel(Index k) { return {&all[panel_start(k)], (latents_ - k) * m_, m_}; }

  void pack_gram(Triangle& gram) {
    gram.set_zero(latents_ * m_);
    for (Index j = 0; j < gram.order; ++j)
      gram.column(j) = panel(j / m_).col(j % m_).tail(gram.order - j);
  }

  Vector all;

 private:
  [[nodiscard]] Index panel_start(Index k) const {
    return 1 + parameters_ + m_ * (latents_ + b_width_ + m_ * Triangle::start(latents_, k));
  }

  Index parameters_ = 0, m_ = 0, latents_ = 0, b_width_ = 0;
};

// The ELBO of a `Mixing`, as a sum over the cells that have a value. With wₚ row p of W, and c and
// C the latent functions' mean and covariance at a row, target p has the marginal
// N(wₚᵀc + meanₚ, wₚᵀC wₚ). With `collapses`, q is first set to its optimum, as in `Collapsed`.
class Mixed final : public Objective {
 public:
  Mixed(const Gp& gp, TargetColumns columns, const Context& context, bool collapses)
      : gp_(gp),
        mixing_(*gp.mixing()),
        columns_(columns),
        context_(context),
        collapses_(collapses) {
    release_memory();
  }

  void evaluate(ModelState& at, Rows& rows, EvaluationRequest request,
                ObjectiveValue& out) override {
    const simd::FlushSubnormals flush;
    Team& team = context_.team;
    WhitenedGaussian& q = at.q[0];
    gp_.parameters().constrain(at.theta, values_);
    out.value = NAN;
    if (team.any(!layer_->set_prior(values_, at.jitter))) return;
    if (collapses_ && !optimise(q, rows)) return;

    const bool grams = !collapses_ && request.derivatives != Derivatives::none;
    const bool gradient = request.derivatives == Derivatives::all;
    pass(q, rows, {.grams = grams, .gradient = gradient}, -q.divergence());
    out.value = total_.value();
    if (!std::isfinite(out.value)) return;
    if (grams) {
      out.p = total_.p().reshaped();
      out.gram.resize(1);
      total_.pack_gram(out.gram[0]);
    }
    if (!gradient) return;
    out.gradient = total_.gradient();
    layer_->finish(total_.b(), out.gradient);
    gp_.parameters().pull_back(at.theta, out.gradient);
    team.share(elements(out.gradient));
  }

  void release_memory() override {
    layer_ = std::make_unique<MixedLayer>(mixing_, Cores(context_));
    workers_ = std::vector<Worker>(context_.threads);
    total_ = {};
  }

 private:
  struct Worker {
    Tile tile;
    Tile all_cells;  // one target at all rows of the tile
    Tile cells;      // the same at the rows that have a value
    Marginals marginals, slopes;
    MixedLayer::Workspace layer;
    Buffer weighted;
    Vector gradient;
    MixedSums sums;
  };

  bool optimise(WhitenedGaussian& q, Rows& rows) {
    q.mean.setZero();
    pass(q, rows, {.variances = false, .grams = true}, 0);
    if (!std::isfinite(total_.value())) return false;
    Triangle gram;
    total_.pack_gram(gram);
    return !context_.team.any(
        !set_optimal({total_.p().data(), gram.order, 1}, gram, q, Cores(context_)));
  }

  // Sums over the rows of all ranks into `total_`. Only rank 0 adds `offset` to the value.
  void pass(const WhitenedGaussian& q, Rows& rows, PassRequest request, double offset) {
    Team& team = context_.team;
    layer_->set_posterior(q, request.variances, request.gradient);
    total_.clear(values_.size(), layer_->m(), layer_->count(), request);
    for (Worker& worker : workers_) {
      worker.sums = total_;
      worker.gradient.setZero(values_.size());
    }
    workers_[0].sums.value() = team.leads() ? offset : 0;
    rows.rewind();
    const Chunk* chunk = nullptr;
    Index done = 0;
    const auto advance = [&] {
      if (chunk == nullptr || done == chunk->count()) {
        const Profile::Scope scope(team.profile(), Phase::read);
        done = 0;
        return (chunk = rows.next()) != nullptr;
      }
      const Profile::Scope scope(team.profile(), Phase::row_pass);
      const Index count = std::min(chunk->count() - done, context_.threads * tile_rows);
      on_threads(context_.threads, [&](int thread) {
        const RowRange mine = share_of(count, context_.threads, thread);
        if (mine.count > 0)
          process(*chunk, {done + mine.first, mine.count}, request, workers_[thread]);
      });
      done += count;
      return true;
    };
    const auto add_up_threads = [&] {
      total_.all.setZero();
      for (Worker& worker : workers_) {
        total_.all += worker.sums.all;
        total_.gradient() += worker.gradient;
      }
    };
    team.sum_after(advance, add_up_threads, total_.all);
  }

  void process(const Chunk& chunk, RowRange part, PassRequest request, Worker& worker) const {
    const simd::FlushSubnormals flush;
    const Index t = part.count;
    const Index latents = layer_->count();
    MixedLayer::Workspace& work = worker.layer;
    encode_tile(gp_.spec(), columns_, chunk, part.first, t, worker.tile);
    layer_->forward(*worker.tile.x, work);
    if (request.variances) layer_->add_covariances(work);
    if (!request.variances) work.covariance.setZero(t, latents * latents);

    MixedLayer::Slopes slopes{Matrix::Zero(t, latents), Matrix::Zero(t, latents * latents)};
    for (Index p = 0; p < std::ssize(mixing_.outputs); ++p)
      add_target(p, columns(*chunk.cells, part.first, t), slopes, worker);
    if (request.grams) add_to_grams(slopes, worker);
    if (!request.gradient) return;
    layer_->backward(*worker.tile.x, slopes, work,
                     {worker.gradient, gp_.first().z(worker.gradient), no_gradient()},
                     worker.sums.b());
  }

  // Adds the terms of target p, and their derivatives.
  void add_target(Index p, const ConstView& cells, MixedLayer::Slopes& slopes,
                  Worker& worker) const {
    const Mixing::Output& output = mixing_.outputs[p];
    const MixedLayer::Workspace& work = worker.layer;
    const Index t = cells.cols();
    const Index latents = layer_->count();
    TargetColumns columns = columns_;
    columns.target += p;
    encode_target(gp_.spec().mixed[p], columns, cells, worker.all_cells);
    std::vector<Index> present;
    for (Index i = 0; i < t; ++i) {
      if (!std::isnan(worker.all_cells.y(i))) present.push_back(i);
    }
    const Index count = std::ssize(present);
    if (count == 0) return;

    // Column k of `with_latent` is the target's covariance with latent function k.
    const Vector w = mixing_.w(values_).row(p);
    Matrix with_latent(t, latents);
    blas::gemm(1, {work.covariance.data(), t * latents, latents}, Op::plain, w, Op::plain, 0,
               {with_latent.data(), t * latents, 1});
    Vector mean = *worker.all_cells.offset + work.mean.lazyProduct(w);
    output.mean.add(values_, *worker.tile.x, view(mean));
    const Vector variance = with_latent.lazyProduct(w).cwiseMax(0);

    Tile& own = worker.cells;
    own.x.shape(0, count);
    own.y.shape(count) = (*worker.all_cells.y)(present, 0);
    own.noise.shape(count) = (*worker.all_cells.noise)(present, 0);
    own.weight.shape(count) = (*worker.tile.weight)(present, 0);
    worker.marginals.clear(count, 1);
    worker.slopes.clear(count, 1);
    *worker.marginals.mean = mean(present);
    *worker.marginals.variance = variance(present);
    worker.sums.value() += output.likelihood->row_terms(values_, own, worker.marginals,
                                                        worker.slopes, worker.gradient);

    Vector g = Vector::Zero(t);
    Vector h = Vector::Zero(t);
    g(present) = *worker.slopes.mean;
    h(present) = *worker.slopes.variance;
    const Vector pairs = w.lazyProduct(w.transpose()).eval().reshaped();
    slopes.mean += g.lazyProduct(w.transpose());
    slopes.covariance += h.lazyProduct(pairs.transpose());
    mixing_.w(worker.gradient).row(p) +=
        g.transpose().lazyProduct(work.mean) + 2 * h.transpose().lazyProduct(with_latent);
    output.mean.backward(values_, *worker.tile.x, g,
                         {worker.gradient, no_gradient(), no_gradient()});
  }

  // Block (k, l) of G is Aₖ diag(hₖₗ) Aₗᵀ.
  void add_to_grams(const MixedLayer::Slopes& slopes, Worker& worker) const {
    const Index m = layer_->m();
    const Index latents = layer_->count();
    const auto a = [&](Index k) { return *worker.layer.latents[k].a; };
    for (Index l = 0; l < latents; ++l) {
      blas::gemm(1, a(l), Op::plain, columns(ConstView(slopes.mean), l, 1), Op::plain, 1,
                 columns(worker.sums.p(), l, 1));
      View weighted = worker.weighted.shape((latents - l) * m, a(l).cols());
      for (Index k = l; k < latents; ++k) {
        weighted.middleRows((k - l) * m, m) =
            a(k) * slopes.covariance.col(k + l * latents).asDiagonal();
      }
      product(1, full(weighted), full(a(l)).transposed(), onto(worker.sums.panel(l), Shape::lower));
    }
  }

  const Gp& gp_;
  const Mixing& mixing_;
  TargetColumns columns_;
  Context context_;
  bool collapses_;
  Vector values_;
  std::unique_ptr<MixedLayer> layer_;
  std::vector<Worker> workers_;
  MixedSums total_;
};

}  // namespace

std::unique_ptr<Objective> make_mixed(const Gp& gp, TargetColumns columns, const Context& context,
                                      bool collapses) {
  return std::make_unique<Mixed>(gp, columns, context, collapses);
}

}  // namespace shardgp
