#include "analysis/surrogate.hpp"

#include "job/run_files.hpp"

namespace shardgp {

Surrogate::Surrogate(const Path& path, int thread_count, Team& ranks, Notify warnings)
    : source(path),
      threads(thread_count),
      team(ranks),
      warn(std::move(warnings)),
      model(SavedModel::load(team.from_leader([&] { return read_model(path, warn).entries; }))) {
  team.each([&] {
    for (const auto& target : model.targets) posteriors.emplace_back(target.fitted);
  });
}

}  // namespace shardgp
