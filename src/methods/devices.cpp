#include "methods/devices.hpp"

#include "gpu/gpu_device.hpp"
#include "methods/catalogue.hpp"

namespace shardgp {

Option device_option() {
  return {
      .name = "device",
      .placeholder = "cpu|cuda",
      .fallback = "cpu",
      .help = "With cuda, each rank uses one NVIDIA GPU. It is for svgp and the collapsed methods.",
      .is_local = true};
}

bool read_uses_gpu(const OptionReader& given) {
  if (!given.offers("device")) return false;
  const std::string device = lowercase(given("device").text());
  if (device != "cpu" && device != "cuda") given("device").refuse("cpu, or cuda for a GPU");
  return device == "cuda";
}

std::shared_ptr<const Device> open_device(bool is_gpu, Team& team, const Notify& notice) {
  if (is_gpu) return open_gpu(team, notice);
  return {&cpu_device(), [](const Device*) {}};
}

void require_gpu_support(const Design& design) {
  const std::string& method = design.method;
  if (design.latents > 0) {
    fail(Fault::options,
         "--device cuda does not support a learned mix of correlated targets; use --device cpu");
  }
  if (find_method(method).traits.runs_on_gpu) return;
  Names supported;
  for (const Method* other : all_methods()) {
    if (other->traits.runs_on_gpu) supported.push_back(other->traits.name);
  }
  fail(Fault::options, "--device cuda does not support the method {}, only {}; use --device cpu",
       method, join(supported));
}

}  // namespace shardgp
