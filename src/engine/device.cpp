#include "engine/device.hpp"
#include "engine/cpu_engine.hpp"

namespace shardgp {
namespace {

class Cpu final : public Device {
 public:
  [[nodiscard]] std::string name() const override { return "cpu"; }

  // The CPU supports every request, because each request can build its own CPU objective.
  [[nodiscard]] std::optional<std::string> unsupported_part(
      const EngineRequest& /*request*/) const override {
    return std::nullopt;
  }

  [[nodiscard]] Bounds bounds(const EngineRequest& request, const ModelState& state, Rows& rows,
                              double count) const override {
    return marginal_likelihood_bounds(request.gp, request.columns, request.context, state, rows,
                                      count);
  }

  [[nodiscard]] Index rows_at_a_time() const override { return tile_rows; }

 private:
  [[nodiscard]] std::unique_ptr<Engine> make_engine(const EngineRequest& request,
                                                    ModelState start) const override {
    return make_cpu_engine(request.make_objective(), std::move(start), Cores(request.context));
  }
};

}  // namespace

std::unique_ptr<Engine> Device::open(const EngineRequest& request, ModelState start) const {
  if (const auto part = unsupported_part(request))
    fail(Fault::options, "the {} device does not support {}", name(), *part);
  return make_engine(request, std::move(start));
}

const Device& cpu_device() {
  static const Cpu cpu;
  return cpu;
}

}  // namespace shardgp
