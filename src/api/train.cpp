#include "shardgp/train.hpp"

#include <utility>
#include "api/matrix_source.hpp"
#include "api/monitored_call.hpp"
#include "api/parts.hpp"
#include "data/omissions.hpp"
#include "methods/neighbours.hpp"
#include "methods/verdict.hpp"
#include "sweep/best.hpp"

namespace shardgp {

struct Run::Parts : TrainingResult {};

namespace {

void warn_of_poor_fits(const SavedModel& model, const Notify& warn) {
  Names severe;
  for (std::size_t t = 0; t < model.targets.size(); ++t) {
    for (const Concern& concern : concerns_about(model, t)) {
      if (concern.is_severe) severe.push_back(concern.text);
    }
  }
  warn_of_some(severe, warn);
}

Run run_training(MonitoredCall& call, const TrainOptions& options, const SourceMaker& make_source) {
  auto parts = std::make_shared<Run::Parts>();
  call.run([&] {
    *parts = {train_or_choose(options, call.team(), call.observer(), make_source)};
    if (const auto shard = std::move(parts->shard))
      keep_whole_table(*parts->model, *shard, call.team());
    if (parts->finished && parts->model) warn_of_poor_fits(*parts->model, call.observer().warn);
  });
  return Run(parts);
}

}  // namespace

bool Run::finished() const { return parts_->finished; }
std::int64_t Run::steps() const { return parts_->steps; }
std::string Run::summary() const { return parts_->summary; }

Model Run::model() const {
  const std::optional<SavedModel>& model = parts_->model;
  if (!model || (!finished() && steps() == 0))
    fail(Fault::data, "training stopped before its first step");
  return Model(
      std::make_shared<const Model::Parts>(LoadedModel(*model, {}, Cores(parts_->threads))));
}

Run train(const MatrixRef& x, const MatrixRef& y, const Options& options, const Monitor& monitor,
          const std::vector<Column>& columns, Reducer* ranks) {
  MonitoredCall call(options, monitor, ranks);
  refuse_file_options(options, {"data", "target-data", "target"});
  TrainOptions parsed = read_train_options(options);
  call.team().each([&] {
    if (y.rows() > 0 && y.cols() == 0) fail(Fault::data, "y has 0 columns, and needs at least one");
  });
  const auto open = [&] {
    return matrix_source(x, y, columns, parsed.data.files.reading, call.team(),
                         parsed.data.targets);
  };
  // The first opening finds the targets' names.
  std::unique_ptr<Source> first = open();
  parsed.given["target"] = join_list(parsed.data.targets);
  return run_training(call, parsed, [&] { return first ? std::move(first) : open(); });
}

Run train_on_files(const Options& options, const Monitor& monitor, Reducer* ranks) {
  MonitoredCall call(options, monitor, ranks);
  return run_training(call, read_train_options(options), nullptr);
}

}  // namespace shardgp
