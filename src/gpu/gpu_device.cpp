#include "gpu/gpu_device.hpp"

#include <algorithm>

#include "core/machine.hpp"
#include "gpu/gpu_engine.hpp"
#include "gpu/gpu_objective.hpp"
#include "gpu/gpu_predictor.hpp"
#include "gpu/module.hpp"

namespace shardgp {
namespace {

using namespace gpu;

// This rank's place among those that pass the same `text`.
struct Peers {
  int count = 0;
  int earlier = 0;

  Peers(const std::string& text, Team& team) {
    const std::uint64_t mine = hash_bytes(text, 0);
    const auto all =
        from_bytes<std::uint64_t>(team.concatenate(std::string(bytes_of(std::span(&mine, 1)))));
    count = static_cast<int>(std::ranges::count(all, mine));
    earlier = static_cast<int>(std::count(all.begin(), all.begin() + team.rank(), mine));
  }
};

// Each latent function of each target keeps T and Λ, or T and Adam's two moments, with their
// snapshots, and G. Each target keeps L⁻¹. One target at a time also has S − I and L⁻ᵀ(S − I) for
// each latent function, five matrices to work in, and a block of rows. A predictor needs T and L⁻¹.
double bytes_for(const DeviceLoad& load) {
  const auto real = [](Index number) { return static_cast<double>(number); };
  const double m = real(load.inducing);
  const double latents = real(load.latents);
  const double kept = load.trains ? (load.uses_adam ? 7 : 5) : 1;
  const double matrices =
      real(load.targets) * (kept * latents + 1) + (load.trains ? 2 * latents + 5 : 2);
  const double block =
      std::min(real(GpuLayer::block_numbers), real(GpuLayer::most_block_rows) * (latents + 8) * m);
  return sizeof(double) * (matrices * m * m + block);
}

class Gpu final : public Device {
 public:
  Gpu(const std::shared_ptr<Backend>& backend, int sharers)
      : algebra_(backend), sharers_(sharers), free_bytes_(backend->free_bytes()) {}

  [[nodiscard]] std::string name() const override { return "cuda"; }

  [[nodiscard]] std::optional<std::string> unsupported_part(
      const EngineRequest& request) const override {
    if (request.gp.is_deep()) return "deep models";
    if (request.objective == "elbo" || request.objective == "collapsed") return std::nullopt;
    return fmt::format("the {} objective", request.objective);
  }

  void require_room(const DeviceLoad& load) const override {
    const double needed = bytes_for(load) * sharers_;
    if (needed <= free_bytes_) return;
    fail(Fault::options, "{} about {} on {} of {}, which has {} free; use {}",
         sharers_ > 1 ? fmt::format("{} ranks together need", sharers_) : "the model needs",
         size_text(needed), algebra_.backend().name(), host_name(), size_text(free_bytes_),
         sharers_ > 1  ? "one rank for each GPU, or fewer inducing points"
         : load.trains ? "fewer inducing points or targets"
                       : "--device cpu");
  }

  [[nodiscard]] Bounds bounds(const EngineRequest& request, const ModelState& state, Rows& rows,
                              double count) const override {
    return GpuObjective(algebra_, request).bounds(state, rows, count);
  }

  [[nodiscard]] std::unique_ptr<Predictor> make_predictor(const FittedGp& fitted,
                                                          PredictorMaker on_cpu) const override {
    return make_gpu_predictor(algebra_, turn_, fitted, std::move(on_cpu));
  }

  [[nodiscard]] Index rows_at_a_time() const override { return tile_rows; }

 private:
  [[nodiscard]] std::unique_ptr<Engine> make_engine(const EngineRequest& request,
                                                    ModelState start) const override {
    return make_gpu_engine(algebra_, request, start);
  }

  Algebra algebra_;
  int sharers_;  // the ranks that use this GPU
  double free_bytes_;
  std::shared_ptr<std::mutex> turn_ = std::make_shared<std::mutex>();
};

}  // namespace

std::shared_ptr<const Device> open_gpu(Team& team, const Notify& notice) {
  const Peers node(host_name(), team);
  std::shared_ptr<Backend> backend;
  std::string identity;
  team.each([&] {
    backend = open_backend(node.earlier);
    identity = backend->identity();
  });
  const Peers sharers(host_name() + identity, team);
  const Index gpus = team.total(sharers.earlier == 0 ? 1 : 0);
  std::shared_ptr<const Device> device;
  team.each([&] {
    device = std::make_shared<Gpu>(backend, sharers.count);
    const std::string first = backend->name();
    notice(team.size() == 1 ? fmt::format("Running on {}.", first)
                            : fmt::format("Running {} ranks on {}, of which the first is {}.",
                                          team.size(), count_of(gpus, "GPU"), first));
  });
  return device;
}

}  // namespace shardgp
