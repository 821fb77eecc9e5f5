#include "series/chain.hpp"

#include <cmath>

#include "linalg/simd.hpp"
#include "series/process.hpp"

namespace shardgp::series {
namespace {

class Chain final : public Objective {
 public:
  Chain(const Layout& layout, Index channel, const Scaling& level, Team& team)
      : layout_(layout), channel_(channel), level_(level), team_(team), mixture_(layout) {}

  // The ranks sum the gradient with respect to θ, not that with respect to the covariance at each
  // lag. It is the shorter vector, and the result is then identical on all ranks.
  void evaluate(ModelState& at, Rows& rows, EvaluationRequest request,
                ObjectiveValue& out) override {
    const simd::FlushSubnormals flush;
    const Vector values = mixture_.parameters().constrain(at.theta);
    Process process(mixture_.covariance(values, 0, layout_.pair()));
    const bool slopes = request.derivatives == Derivatives::all;
    double value = 0;
    const Chunk* chunk = nullptr;
    Index done = 0;
    const auto next_pair = [&] {
      if (chunk != nullptr && done < chunk->count()) {
        value += term(process, *chunk, done++, slopes);
        return true;
      }
      done = 0;
      return (chunk = rows.next()) != nullptr;
    };
    const Index size = at.theta.size();
    Vector sums = Vector::Zero(size + 1 + Team::control_size);
    const auto pack = [&] {
      sums[size] = value;
      if (slopes) sums.head(size) = mixture_.pull_back(at.theta, process.gradient());
    };
    rows.rewind();
    team_.sum_after(next_pair, pack, sums);
    out.gradient = sums.head(size);
    out.value = sums.allFinite() ? sums[size] : NAN;
  }

 private:
  double term(Process& process, const Chunk& chunk, Index i, bool slopes) const {
    const Vector pair = level_.standardise(
        (*chunk.cells).col(i).segment(channel_ * layout_.pair(), layout_.pair()));
    const double weight = chunk.weight(i);
    double value = process.log_density(pair, slopes ? weight : 0);
    if (chunk.number[i] > 0)
      value -= process.log_density(pair.head(layout_.block), slopes ? -weight : 0);
    return weight * value;
  }

  Layout layout_;
  Index channel_;
  Scaling level_;
  Team& team_;
  SpectralMixture mixture_;
};

}  // namespace

std::unique_ptr<Objective> make_chain(const Layout& layout, Index channel, const Scaling& level,
                                      Team& team) {
  return std::make_unique<Chain>(layout, channel, level, team);
}

}  // namespace shardgp::series
