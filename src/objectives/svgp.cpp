#include <cmath>

#include "model/conjugate.hpp"
#include "objectives/row_pass.hpp"

namespace shardgp {
namespace {

class Svgp final : public Objective {
 public:
  Svgp(const Gp& gp, const Setting& setting) : team_(*setting.team), gp_(gp), pass_(gp, setting) {}

  void evaluate(Point& at, Rows& rows, Request request, Evaluation& out) override {
    const auto [step, want, precision] = request;
    // With Gaussian noise p and G do not depend on s, which halves the work of a step on q alone.
    // The q of an inner layer needs the gradients by the later layers' inputs.
    const bool plain = gp_.gaussian() != nullptr && !gp_.is_deep();
    const Detail detail{.variances = !(plain && want == Want::q_gradient),
                        .grams = want != Want::value,
                        .gradient = gp_.is_deep() ? want != Want::value : want == Want::gradient,
                        .precision = want == Want::value ? Precision::float64 : precision};
    double divergence = 0;
    for (const Whitened& q : at.q) divergence += q.divergence();
    RowPass::Worker& total = pass_.run(at, rows, step, detail, -divergence);
    out.value = total.value;
    if (!std::isfinite(out.value)) return;

    if (want == Want::gradient) pass_.finish(at, out.gradient);
    // The part through Kmm nearly cancels the rows' part, so it magnifies any difference in θ
    // between the ranks at every step. Ranks that round alike have none.
    if (want == Want::gradient && team_.is_mixed()) team_.share(elements(out.gradient));
    if (!detail.variances) {
      out.value += variance_term(at.q[0].factor, total.last().sums.gram[0], spare_);
      team_.share({&out.value, 1});
    }
    if (!detail.grams) return;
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

std::unique_ptr<Objective> make_svgp(const Gp& gp, const Setting& setting) {
  return std::make_unique<Svgp>(gp, setting);
}

}  // namespace shardgp
