#include "update/updated_run.hpp"

#include "files/ini.hpp"
#include "job/job_result.hpp"
#include "job/run_folder.hpp"
#include "methods/description.hpp"
#include "options/config_file.hpp"
#include "options/table_options.hpp"

namespace shardgp {
namespace {

std::string summary_text(const UpdatedModel& updated, double seconds, const Context& context) {
  Json about = describe(updated.model);
  about.update({{"added_rows", updated.added_rows}, {"needs_training", updated.needs_training}});
  JobResult result;
  result.finished = true;
  result.ranks = context.team.size();
  result.threads = context.threads;
  result.steps = result.resumed_from_step = about["steps"];
  result.seconds = result.total_seconds = seconds;
  result.summarise(about);
  return result.summary;
}

}  // namespace

OptionTable update_options() {
  using enum Option::Scope;
  using enum Option::Form;
  const OptionTable own = {
      required({"data", "FILE...", "", launch, paths,
                "Files with the new rows only. Columns are matched by name."}),
      required({"out", "DIR", "", launch, path, "The folder for the updated model."}),
      {"overwrite", "", "false", launch, flag, "Replace a run that is already in that folder."},
      threads_option()};
  return concatenate({own, reading_options(), {allow_unseen_option()}});
}

UpdatedModel run_update(const LoadedModel& model, const OptionMap& given, const Context& context,
                        const Notify& warn, std::unique_ptr<Source> source) {
  Team& team = context.team;
  const double began = team.now();
  const OptionTable table = update_options();
  const OptionReader value(table, given);
  const TableFiles files = read_table_files(value);
  JobOptions job;
  job.out = value("out").text();
  job.overwrite = value("overwrite").flag();
  require_updatable(model);
  ModelTable rows(files, model, WantedTargets::all_with_weights, team, warn, std::move(source));

  std::unique_ptr<RunFolder> folder;
  team.leader([&] {
    if (job.out.empty()) return;
    if (!job.overwrite && holds_run(job.out)) {
      fail(Fault::options,
           "{} already holds a run; choose another --out, or add --overwrite to replace it",
           job.out);
    }
    folder = std::make_unique<RunFolder>(job, files.all(), warn);
  });
  UpdatedModel updated = update_model(model, rows, context, warn);
  team.leader([&] {
    if (!folder) return;
    // Without the earlier model, the file would pass for the options of a run on the new rows.
    const std::string earlier =
        model.source.empty() ? "(in memory)" : std::filesystem::absolute(model.source).string();
    folder->begin(config_text(given, table) + ini_line(earlier_run_key, earlier), 0);
    folder->write_model_alone(updated.model.save());
    folder->write_summary(summary_text(updated, team.now() - began, context));
  });
  return updated;
}

}  // namespace shardgp
