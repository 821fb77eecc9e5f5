#include "gpu/gpu_pass.hpp"

#include <algorithm>
#include <utility>

namespace shardgp::gpu {

GpuPass::GpuPass(const Algebra& algebra, const Gp& gp, TargetColumns columns,
                 const Context& context)
    : algebra_(algebra),
      gp_(gp),
      columns_(columns),
      context_(context),
      layer_(algebra, gp.last()) {}

GpuPass::Totals GpuPass::run(GpuState& at, Rows& rows, Index step, PassRequest request,
                             bool for_bounds) {
  Team& team = context_.team;
  request.unexplained = gp_.likelihood().uses_unexplained();
  std::tie(request_, for_bounds_, step_) = std::tuple(request, for_bounds, step);
  gp_.parameters().constrain(at.theta, values_);
  threads_.assign(context_.threads, {0, Vector::Zero(values_.size())});
  rows.rewind();
  chunk_ = nullptr;
  filled_ = 0;

  Totals total{
      0, Vector::Zero(values_.size()), Matrix::Zero(gp_.last().m, gp_.last().latents), {}, {}};
  bool has_begun = false;
  const auto begin = [&] {
    if (!layer_.set_prior(values_, at.jitter)) total.value = NAN;
    if (std::isnan(total.value)) return false;
    total.sums = layer_.set_posterior(at.q, request);
    for (const GpuLatent& q : at.q) total.value -= team.leads() ? q.divergence(algebra_) : 0;
    return true;
  };
  const auto work = [&] {
    if (!std::exchange(has_begun, true)) return begin();
    if (advance(rows, total.sums)) return true;
    layer_.collect(total.gradient);
    total.p = algebra_.download(total.sums.p);
    for (const ThreadSums& own : threads_) {
      total.value += own.value;
      total.gradient += own.gradient;
      total.tallies.sums += own.tallies.sums;
    }
    return false;
  };
  const Index tallies = total.tallies.sums.size();
  Vector buffer(1 + tallies + total.gradient.size() + total.p.size() + Team::control_size);
  const auto pack = [&] {
    buffer << total.value, total.tallies.sums, total.gradient, total.p.reshaped(),
        Vector::Zero(Team::control_size);
  };
  team.sum_after(work, pack, buffer);
  total.value = buffer[0];
  total.tallies.sums = buffer.segment(1, tallies);
  total.gradient = buffer.segment(1 + tallies, total.gradient.size());
  total.p.reshaped() = buffer.segment(1 + tallies + total.gradient.size(), total.p.size());
  if (std::isfinite(total.value)) sum_matrices(total.sums);
  return total;
}

// Makes G and Gᶜ whole, and sums them over the ranks.
void GpuPass::sum_matrices(GpuLayer::Sums& sums) {
  Team& team = context_.team;
  const Profile::Scope scope(team.profile(), Phase::allreduce);
  const auto sum = [&](DeviceMatrix& a) {
    if (team.size() == 1) return algebra_.run(CompleteLower{a, true}, a);
    Triangle packed;
    team.each([&] { packed = algebra_.download_symmetric(std::exchange(a, {})); });
    team.sum(elements(packed.values));
    team.each([&] { a = algebra_.upload_symmetric(packed); });
  };
  std::ranges::for_each(sums.gram, sum);
  if (sums.gram_c.size() > 0) sum(sums.gram_c);
}

// Moves some rows into the block, and processes the block once it is full or no rows are left.
// Returns false at the end.
bool GpuPass::advance(Rows& rows, GpuLayer::Sums& sums) {
  if (chunk_ == nullptr || taken_ == chunk_->count()) {
    const Profile::Scope scope(context_.team.profile(), Phase::read);
    chunk_ = rows.next();
    taken_ = 0;
  }
  if (chunk_ != nullptr && chunk_->count() > 0) {
    if (filled_ == 0) staged_.shape((*chunk_->cells).rows(), layer_.block_rows());
    const Index count = std::min(chunk_->count() - taken_, staged_.count() - filled_);
    (*staged_.cells).middleCols(filled_, count) = (*chunk_->cells).middleCols(taken_, count);
    (*staged_.weight).middleRows(filled_, count) = (*chunk_->weight).middleRows(taken_, count);
    std::copy_n(chunk_->number.begin() + taken_, count, staged_.number.begin() + filled_);
    taken_ += count;
    filled_ += count;
  }
  if (filled_ > 0 && (chunk_ == nullptr || filled_ == staged_.count())) process(sums);
  return chunk_ != nullptr;
}

void GpuPass::process(GpuLayer::Sums& sums) {
  Profile& profile = context_.team.profile();
  const Profile::Scope scope(profile, Phase::row_pass);
  const Index count = std::exchange(filled_, 0);
  block_.encode(gp_, columns_, staged_, {0, count}, context_.threads);
  const Matrix projected = layer_.forward(block_.x());
  slopes_.resizeLike(projected);
  block_.for_each_piece(
      gp_.last(), values_, projected, request_.gradient,
      [&](RowBlock::Piece& piece, int thread) { add_row_terms(piece, threads_[thread]); });
  if (request_.grams || request_.gradient) layer_.backward(slopes_, sums);
  profile.count_flops(static_cast<double>(count * layer_.products_per_row()) *
                      std::pow(gp_.last().m, 2));
}

void GpuPass::add_row_terms(RowBlock::Piece& piece, ThreadSums& own) {
  const Prior& prior = gp_.last();
  Tile& tile = piece.tile;
  Marginals& slopes = piece.slopes;
  tile.seed = context_.seed;
  tile.step = step_;
  slopes.clear(tile.count(), prior.latents);
  own.value += gp_.likelihood().row_terms(values_, tile, piece.q, slopes, own.gradient);
  if (for_bounds_) own.tallies.add(gp_, values_, tile, piece.q, piece.prior_variance, slopes);
  slopes_.middleRows(piece.first, tile.count()) << *slopes.mean, *slopes.variance,
      *slopes.unexplained;
  if (!request_.gradient) return;

  const KernelGradient out{own.gradient, {nullptr, 0, prior.d}, no_gradient()};
  prior.mean.backward(values_, *tile.x, *slopes.mean, out);
  View by_prior_variance = own.by_prior_variance.shape(tile.count());
  by_prior_variance = (*slopes.variance).rowwise().sum();
  if (request_.unexplained) by_prior_variance += *slopes.unexplained;
  prior.kernel->diagonal_backward(diagonal_inputs(values_, *tile.x), by_prior_variance,
                                  piece.kernel, out);
}

// Every step would magnify a difference in θ between the ranks, whose GPUs may be of several kinds.
// So all take the gradient of rank 0.
Vector GpuPass::finish(const GpuState& at, const Totals& totals) {
  Vector gradient = totals.gradient;
  context_.team.leader([&] {
    GpuLayer::Sums sums = totals.sums;
    sums.p = algebra_.upload(totals.p);
    layer_.finish(sums, gradient);
    gp_.parameters().pull_back(at.theta, gradient);
  });
  layer_.release_memory();
  context_.team.share(elements(gradient));
  return gradient;
}

}  // namespace shardgp::gpu
