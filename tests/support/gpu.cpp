#include "support/gpu.hpp"

#include <cstdlib>

#include "gpu/gpu_objective.hpp"
#include "gpu/module.hpp"
#include "methods/devices.hpp"

namespace shardgp::test {
namespace {

class CopiedObjective final : public Objective {
 public:
  explicit CopiedObjective(const EngineRequest& request) : objective_(algebra_, request) {}

  void evaluate(ModelState& at, Rows& rows, EvaluationRequest request,
                ObjectiveValue& out) override {
    gpu::GpuState state(algebra_, VariationalState(at));
    const gpu::GpuValue found = objective_.evaluate(state, rows, request);
    at = state.model(algebra_);
    out = {found.value, found.gradient, found.p, {}};
    for (const auto& gram : found.gram) out.gram.push_back(algebra_.download_symmetric(gram));
  }

 private:
  gpu::Algebra algebra_{gpu::open_backend(0)};
  gpu::GpuObjective objective_;
};

}  // namespace

bool tests_gpu() { return std::getenv("SHARDGP_TEST_DEVICE") != nullptr; }

std::shared_ptr<const Device> tested_device(Team& team) {
  return open_device(tests_gpu(), team, [](const std::string&) {});
}

std::unique_ptr<Objective> as_objective(const EngineRequest& request) {
  return std::make_unique<CopiedObjective>(request);
}

}  // namespace shardgp::test
