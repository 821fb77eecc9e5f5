#include <cmath>

#include "inference/conjugate.hpp"
#include "inference/row_pass.hpp"

namespace shardgp {
namespace {

class Svgp final : public Objective {
 public:
  Svgp(const Gp& gp, const Setting& setting)
      : team_(*setting.team), gaussian_(gp.gaussian() != nullptr), pass_(gp, setting) {}

  void evaluate(Point& at, Rows& rows, Request request, Evaluation& out) override {
    const auto [step, want, precision] = request;
    // With Gaussian noise p and G do not depend on s, which halves the work of a step on q alone.
    const Detail detail{.variances = !(gaussian_ && want == Want::q_gradient),
                        .grams = want != Want::value,
                        .gradient = want == Want::gradient,
                        .precision = want == Want::value ? Precision::float64 : precision};
    double divergence = 0;
    for (const Whitened& q : at.q) divergence += q.divergence();
    RowPass::Worker& total = pass_.run(at, rows, step, detail, -divergence);
    out.value = total.value;
    if (!std::isfinite(out.value)) return;

    if (detail.gradient) pass_.finish(at, total.sums, out.gradient);
    // The part through Kmm nearly cancels the rows' part, so it magnifies any difference in θ
    // between the ranks at every step. Ranks that round alike have none.
    if (detail.gradient && team_.is_mixed()) team_.share(elements(out.gradient));
    if (!detail.variances) {
      out.value += variance_term(at.q[0].factor, total.sums.gram[0], spare_);
      team_.share({&out.value, 1});
    }
    out.p.swap(total.sums.p);
    out.gram.swap(total.sums.gram);
  }

 private:
  Team& team_;
  bool gaussian_;
  RowPass pass_;
  Matrix spare_;
};

}  // namespace

std::unique_ptr<Objective> make_svgp(const Gp& gp, const Setting& setting) {
  return std::make_unique<Svgp>(gp, setting);
}

}  // namespace shardgp
