#include <cmath>

#include "model/conjugate.hpp"
#include "objectives/row_pass.hpp"

namespace shardgp {
namespace {

class Svgp final : public Objective {
 public:
  Svgp(const Gp& gp, TargetColumns columns, const Context& context)
      : team_(context.team), gp_(gp), pass_(gp, columns, context) {}

  void evaluate(ModelState& at, Rows& rows, EvaluationRequest request,
                ObjectiveValue& out) override {
    const auto [step, derivatives, precision] = request;
    // With Gaussian noise p and G do not depend on s, which halves the work of a step on q alone.
    // In a deep GP, updating an inner layer's q needs the gradients with respect to the later
    // layers' inputs, so it takes a gradient pass.
    const bool plain = gp_.gaussian() != nullptr && !gp_.is_deep();
    const PassRequest pass{
        .variances = !(plain && derivatives == Derivatives::of_q),
        .grams = derivatives != Derivatives::none,
        .gradient =
            gp_.is_deep() ? derivatives != Derivatives::none : derivatives == Derivatives::all,
        .precision = derivatives == Derivatives::none ? Precision::float64 : precision};
    double divergence = 0;
    for (const WhitenedGaussian& q : at.q) divergence += q.divergence();
    RowPass::Worker& total = pass_.run(at, rows, step, pass, -divergence);
    out.value = total.value;
    if (!std::isfinite(out.value)) return;

    if (derivatives == Derivatives::all) pass_.finish(at, out.gradient);
    // The part of the gradient that comes through Kmm nearly cancels the part from the rows, so
    // every step would magnify any difference in θ between the ranks. Ranks that round identically
    // never differ; otherwise all ranks take the gradient of rank 0.
    if (derivatives == Derivatives::all && team_.ranks_round_differently())
      team_.share(elements(out.gradient));
    if (!pass.variances) {
      out.value += variance_term(at.q[0].factor, total.last().sums.gram[0], spare_);
      team_.share({&out.value, 1});
    }
    if (!pass.grams) return;
    out.p.resize(gp_.last().m, std::ssize(at.q));
    out.gram.resize(at.q.size());
    Index k = 0;
    for (RowPass::Stage& stage : total.stages) {
      out.p.middleCols(k, stage.sums.p.cols()) = stage.sums.p;
      for (Matrix& gram : stage.sums.gram) out.gram[k++].swap(gram);
    }
  }

 private:
  Team& team_;
  const Gp& gp_;
  RowPass pass_;
  Matrix spare_;
};

}  // namespace

std::unique_ptr<Objective> make_svgp(const Gp& gp, TargetColumns columns, const Context& context) {
  return std::make_unique<Svgp>(gp, columns, context);
}

}  // namespace shardgp
