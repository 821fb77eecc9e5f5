#include "predict/draws.hpp"

#include "linalg/simd.hpp"
#include "predict/layer_paths.hpp"
#include "predict/tile_draws.hpp"

namespace shardgp {

namespace {

class PathwiseDraws final : public TileDraws {
 public:
  PathwiseDraws(const LayerStack& stack, RowRange numbers, const KeyedRandom& random)
      : TileDraws(stack.gp(), stack.values(), numbers.count), width_(stack.gp().first().latents) {
    const simd::FlushSubnormals flush;
    const ModelState& at = stack.fitted().state;
    const auto from_q = [&](Index /*draw*/, Index latent, RandomSequence& sequence) {
      return draw_from(at.q[latent], sequence);
    };
    for (const Prior& prior : stack.gp().layers()) {
      layers_.emplace_back(prior, stack.values(), at, Cores(stack.threads()),
                           PathRequest{numbers, std::ssize(at.q), random, from_q});
    }
  }

 private:
  void draw_at(const Tile& tile, const Visit& visit) const override {
    const Matrix all = layers_[0].at(*tile.x, tile.number, {0, count()});
    for (Index j = 0; j < count(); ++j) {
      Matrix f = all.middleCols(j * width_, width_);
      for (const LayerPaths& layer : std::span(layers_).subspan(1))
        f = layer.at(Matrix(f.transpose()), tile.number, {j, 1});
      visit(j, f);
    }
  }

  Index width_;  // the number of latent functions in the first layer
  std::vector<LayerPaths> layers_;
};

}  // namespace

std::unique_ptr<FunctionDraws> pathwise_draws(const LayerStack& stack, RowRange numbers,
                                              const KeyedRandom& random) {
  return std::make_unique<PathwiseDraws>(stack, numbers, random);
}

}  // namespace shardgp
