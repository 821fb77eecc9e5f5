#include "job/job_result.hpp"

#include "core/bytes.hpp"
#include "core/json.hpp"
#include "core/version.hpp"

namespace shardgp {

ProfileReport ProfileReport::collect(Team& team) {
  const Profile& profile = team.profile();
  std::vector<double> mine(profile.seconds().begin(), profile.seconds().end());
  mine.push_back(profile.flops());
  const auto all = from_bytes<double>(team.concatenate(std::string(bytes_of(mine))));
  const ConstView table(all.data(), std::ssize(mine), team.size());
  const auto row = [&](Phase phase) { return table.row(static_cast<Index>(phase)); };

  ProfileReport report;
  for (const Phase phase : {Phase::read, Phase::kernel, Phase::row_pass, Phase::allreduce,
                            Phase::update, Phase::checkpoint, Phase::other}) {
    report.phases.push_back(
        {phase_names[static_cast<std::size_t>(phase)], row(phase).mean(), row(phase).maxCoeff()});
  }
  const auto computing = row(Phase::kernel) + row(Phase::row_pass);
  if (computing.sum() > 0) {
    const auto busy = computing + row(Phase::read);
    report.gflops = 1e-9 * table.bottomRows(1).sum() / computing.sum();
    report.imbalance = busy.maxCoeff() / busy.mean() - 1;
  }
  return report;
}

void JobResult::summarise(const Json& about) {
  const auto taken = static_cast<double>(steps - resumed_from_step);
  Json json = {{"status", finished ? "finished" : "stopped"},
               {"method", nullptr},
               {"rows", nullptr},
               {"ranks", ranks},
               {"threads", threads},
               {"steps", steps},
               {"resumed_from_step", resumed_from_step},
               {"objective", nullptr},
               {"seconds", seconds},
               {"seconds_per_step", taken > 0 ? seconds / taken : 0},
               {"rows_processed", rows_processed},
               {"total_seconds", total_seconds},
               {"estimated_memory", static_cast<Index>(estimated_memory)},
               {"version", version()}};
  json.update(about);
  if (profile) {
    json["profile"] = {{"gflops", profile->gflops}, {"imbalance", profile->imbalance}};
    for (const auto& [phase, mean, most] : profile->phases) {
      json["profile"]["seconds"][phase] = mean;
      json["profile"]["slowest_rank"][phase] = most;
    }
  }
  summary = json_text(json);
}

}  // namespace shardgp
