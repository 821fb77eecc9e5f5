#pragma once

#include <deque>
#include "model/hidden.hpp"
#include "objectives/bounds.hpp"
#include "objectives/predictive_terms.hpp"
#include "objectives/sparse_layer.hpp"

namespace shardgp {

/// One pass over the rows. Tiles are assigned to threads in a fixed order, and then the sums of
/// all threads on all ranks are added up.
///
/// In a deep GP each row is propagated through the inner layers by sampling, and its gradient is
/// backpropagated through the same samples (Salimbeni and Deisenroth 2017). With the predictive
/// objective, all rows take the same fixed paths instead.
class RowPass {
 public:
  /// A thread's memory and sums for one layer.
  struct Stage {
    LayerWorkspace work;
    Marginals slopes;
    LayerSums sums;
    HiddenSample hidden;
  };

  /// One thread's memory and sums. After `run`, the first worker holds the totals over all ranks.
  struct Worker {
    Tile tile;
    std::vector<Stage> stages;
    Vector gradient;  ///< with respect to the constrained values of all parameters
    double value = 0;
    BoundTallies tallies;  ///< only `extra` adds to them

    // The rest is for the predictive objective.
    PredictiveTerms terms;
    std::vector<std::vector<Stage>> paths;  ///< each path's part of `stages`, without the sums
    Triangle curvature;

    Stage& last() { return stages.back(); }
  };
  using Extra = std::function<void(Worker&)>;

  RowPass(const Gp& gp, TargetColumns columns, const Context& context);

  /// Prepares the layers, and sums over `rows` the row terms and whatever else `request` asks for.
  /// Only rank 0 adds `offset`, so that all ranks get the same value to the last bit. The value is
  /// NaN if Kmm cannot be factorised. `extra` is called for each tile after `forward` and the row
  /// terms, and before `backward`.
  Worker& run(ModelState& at, Rows& rows, Index step, PassRequest request, double offset = 0,
              const Extra& extra = {});

  /// Completes the gradient of the last pass, and converts it to the gradient with respect to θ.
  void finish(const ModelState& at, Vector& gradient);

  /// Returns the first worker, which after `run` holds the totals.
  Worker& total() { return workers_.front(); }
  /// Frees all m × m matrices. The next `run` makes them again.
  void release_memory();

 private:
  bool advance(Rows& rows, const Extra& extra);
  void process(Worker& worker, const Extra& extra) const;
  void process_predictive(Worker& worker) const;
  void forward(Worker& worker, std::size_t layer) const;
  void backward(Worker& worker, std::size_t layer) const;
  void follow_path(Worker& worker, Index path) const;
  void draw_noise(const Tile& tile, Index sample, std::size_t layer, Buffer& noise) const;
  void sum_over_cores(const Team::Work& work);
  void add_up_threads();

  const Gp& gp_;
  TargetColumns columns_;
  Context context_;
  Matrix path_noise_;  // empty unless the paths are fixed
  Precision precision_ = Precision::float64;
  std::deque<SparseLayer> layers_;
  Index samples_;
  std::vector<Worker> workers_;
  Vector values_, allreduce_buffer_;
  bool backward_ = false;
  const Chunk* chunk_ = nullptr;
  Index done_ = 0;  // the number of rows of `chunk_` that have been processed
};

}  // namespace shardgp
