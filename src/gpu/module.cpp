#include "gpu/module.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "core/errors.hpp"
#include "core/machine.hpp"

namespace shardgp::gpu {

// The module is never unloaded, because CUDA keeps threads and handlers that run at exit.
std::shared_ptr<Backend> open_backend(int rank_on_node) {
  const auto refuse = [](const std::string& reason) {
    fail(Fault::options, "--device cuda cannot run on {}: {}", host_name(), reason);
  };
  const char* given = std::getenv("SHARDGP_CUDA_MODULE");
  const std::string path = given != nullptr && *given != 0 ? given : "libshardgp_cuda.so";
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const std::string cause = dlerror();
    refuse(fmt::format("the CUDA module cannot be loaded ({}); {}", cause,
                       cause.starts_with(path)
                           ? "build ShardGP with nvcc on the PATH, or set SHARDGP_CUDA_MODULE to "
                             "the module's path"
                           : "add CUDA's libraries to LD_LIBRARY_PATH"));
  }
  auto* open =
      reinterpret_cast<decltype(&shardgp_open_backend_1)>(dlsym(library, "shardgp_open_backend_1"));
  if (open == nullptr) refuse(path + " is not the CUDA module of this release of ShardGP");
  try {
    return std::shared_ptr<Backend>(open(rank_on_node));
  } catch (const std::exception& exception) {
    refuse(fmt::format("{}; run on a GPU node, or with --device cpu", exception.what()));
  }
  return nullptr;
}

}  // namespace shardgp::gpu
