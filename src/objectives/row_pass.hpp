#pragma once

#include <array>

#include <deque>
#include "model/hidden.hpp"
#include "objectives/objective.hpp"
#include "objectives/sparse_layer.hpp"

namespace shardgp {

/// One pass over rows: tiles go to threads in a fixed order, and one allreduce adds up what all
/// threads of all ranks have summed.
///
/// In a deep model each row is carried through the inner layers by random draws, and its gradient
/// back along the same draws (Salimbeni and Deisenroth 2017).
class RowPass {
 public:
  /// A thread's memory and sums for one layer.
  struct Stage {
    LayerWorkspace work;
    Marginals slopes;
    LayerSums sums;
    HiddenSample hidden;
  };

  /// All that a thread has. After `run`, the first holds the totals over all ranks.
  struct Worker {
    Tile tile;
    std::vector<Stage> stages;
    Vector gradient;  ///< by the values of all parameters
    double value = 0;
    std::array<double, 5> tallies{};  ///< more sums, for the caller's own use

    Stage& last() { return stages.back(); }
  };
  using Extra = std::function<void(Worker&)>;

  RowPass(const Gp& gp, TargetColumns columns, const Context& context);

  /// Prepares the layers, and sums the row terms of `rows` and as much as `request` asks for. It
  /// adds `offset` from rank 0 alone, so that all ranks get the same value to the last bit. The
  /// value is NaN if Kmm cannot be factorised. `extra` is called for each tile after `forward`
  /// and the row terms, and before `backward`.
  Worker& run(ModelState& at, Rows& rows, Index step, PassRequest request, double offset = 0,
              const Extra& extra = {});

  /// Completes the gradient of the last pass, and turns it into one by θ.
  void finish(const ModelState& at, Vector& gradient);

 private:
  bool advance(Rows& rows, const Extra& extra);
  void process(Worker& worker, const Extra& extra) const;
  void draw_noise(const Tile& tile, Index sample, std::size_t layer, Buffer& noise) const;
  void pack();
  void unpack();

  const Gp& gp_;
  TargetColumns columns_;
  Context context_;
  std::deque<SparseLayer> layers_;
  Index samples_;
  std::vector<Worker> workers_;
  Vector values_, wire_;
  bool backward_ = false;
  const Chunk* chunk_ = nullptr;
  Index done_ = 0;  // rows of the chunk
};

}  // namespace shardgp
