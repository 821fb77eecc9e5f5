#include <cmath>

#include "model/conjugate.hpp"
#include "objectives/row_pass.hpp"

namespace shardgp {
namespace {

// Evaluates a collapsed objective in two passes over the rows, without forming an n × m matrix. The
// first pass finds the optimal q. The second is an ordinary pass at that q; since q is optimal, its
// dependence on θ adds nothing to the gradient. G does not depend on q, so the second pass does not
// sum it again.
class Collapsed final : public Objective {
 public:
  Collapsed(const Gp& gp, TargetColumns columns, const Context& context)
      : team_(context.team), cores_(context), pass_(gp, columns, context) {}

  void evaluate(ModelState& at, Rows& rows, EvaluationRequest request,
                ObjectiveValue& out) override {
    const auto [step, derivatives, precision] = request;
    WhitenedGaussian& q = at.q[0];
    q.mean.setZero();
    RowPass::Worker& first = pass_.run(at, rows, step, {.variances = false, .grams = true});
    out.value = first.value;
    if (!std::isfinite(out.value)) return;
    gram_.swap(first.last().sums.gram);
    const bool solved = set_optimal(first.last().sums.p, gram_[0], q, cores_);

    // If any rank failed to find q, none has a second pass to make.
    out.value = NAN;
    if (team_.any(!solved)) return;
    RowPass::Worker& second =
        pass_.run(at, rows, step, {.gradient = derivatives == Derivatives::all}, -q.divergence());
    out.value = second.value;
    if (!std::isfinite(out.value) || derivatives != Derivatives::all) return;
    gram_.swap(second.last().sums.gram);
    pass_.finish(at, out.gradient);
    // The line search branches on the gradient, so all ranks must have exactly the same one.
    team_.share(elements(out.gradient));
  }

  void release_memory() override {
    pass_.release_memory();
    gram_.clear();
  }

 private:
  Team& team_;
  Cores cores_;
  RowPass pass_;
  std::vector<Triangle> gram_;
};

}  // namespace

std::unique_ptr<Objective> make_collapsed(const Gp& gp, TargetColumns columns,
                                          const Context& context) {
  return std::make_unique<Collapsed>(gp, columns, context);
}

}  // namespace shardgp
