#include <cmath>

#include "model/conjugate.hpp"
#include "objectives/row_pass.hpp"

namespace shardgp {
namespace {

class Svgp final : public Objective {
 public:
  Svgp(const Gp& gp, TargetColumns columns, const Context& context)
      : team_(context.team), cores_(context), gp_(gp), pass_(gp, columns, context) {}

  void evaluate(ModelState& at, Rows& rows, EvaluationRequest request,
                ObjectiveValue& out) override {
    const auto [step, derivatives, precision] = request;
    const PassRequest pass = pass_for_elbo(gp_, request);
    double divergence = 0;
    for (const WhitenedGaussian& q : at.q) divergence += q.divergence();
    swap_grams(out);  // The pass takes back the memory of its last results.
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
      out.value += variance_term(*at.q[0].factor, total.last().sums.gram[0], cores_, spare_);
      team_.share({&out.value, 1});
    }
    if (!pass.grams) return;
    out.p.resize(gp_.last().m, std::ssize(at.q));
    for (std::size_t l = 0; l < total.stages.size(); ++l) {
      const Prior& layer = gp_.layers()[l];
      out.p.middleCols(layer.first_latent, layer.latents) = total.stages[l].sums.p;
    }
    swap_grams(out);
    for (const Prior& layer : gp_.layers()) {
      if (layer.shares_covariance)
        out.gram[layer.first_latent].values /= static_cast<double>(layer.latents);
    }
  }

  void release_memory() override {
    pass_.release_memory();
    spare_ = {};
  }

 private:
  void swap_grams(ObjectiveValue& out) {
    out.gram.resize(gp_.last().first_latent + gp_.last().latents);
    for (std::size_t l = 0; l < gp_.layers().size(); ++l) {
      auto next = out.gram.begin() + gp_.layers()[l].first_latent;
      for (Triangle& gram : pass_.total().stages[l].sums.gram) std::swap(gram, *next++);
    }
    std::swap(out.curvature, pass_.total().curvature);
  }

  Team& team_;
  Cores cores_;
  const Gp& gp_;
  RowPass pass_;
  Packed spare_;
};

}  // namespace

// With Gaussian noise p and G do not depend on s, which halves the work of a step on q alone. In a
// deep GP, updating an inner layer's q needs the gradients with respect to the later layers'
// inputs, so it takes a gradient pass.
PassRequest pass_for_elbo(const Gp& gp, EvaluationRequest request) {
  const Derivatives wanted = request.derivatives;
  return {.variances = !(gp.is_conjugate() && wanted == Derivatives::of_q),
          .grams = wanted != Derivatives::none,
          .gradient = gp.is_deep() ? wanted != Derivatives::none : wanted == Derivatives::all,
          .precision = wanted == Derivatives::none ? Precision::float64 : request.precision};
}

std::unique_ptr<Objective> make_svgp(const Gp& gp, TargetColumns columns, const Context& context) {
  return std::make_unique<Svgp>(gp, columns, context);
}

}  // namespace shardgp
