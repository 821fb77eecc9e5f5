#include "data/training_data.hpp"

#include "data/labels.hpp"

namespace shardgp {
namespace {

// Chooses each feature's centre and scale. One-hot features stay 0 or 1, so that a rare level is no
// further from the others than a common one is.
Features scale_features(const ColumnSelection& selection, const ColumnStatistics& moments,
                        bool standardize, const Notify& notice) {
  const Index d = selection.feature_count();
  Vector centre = Vector::Zero(d);
  Vector sd = Vector::Ones(d);
  for (const Input& input : selection.inputs) {
    if (moments.sd.segment(input.first, input.width()).isZero(0)) {
      notice(fmt::format("The feature {} is constant, so it tells the model nothing.",
                         shown(input.column)));
    } else if (!input.is_category()) {
      sd[input.first] = moments.sd[input.first];
    }
    if (standardize && !input.is_category()) centre[input.first] = moments.mean[input.first];
  }
  const Vector ones = Vector::Ones(d);
  return {selection.features(),    centre,
          standardize ? sd : ones, standardize ? ones : sd,
          moments.lowest.head(d),  moments.highest.head(d)};
}

void scale_target(Target& target, double mean, double sd, Support support,
                  const DataOptions& options, const Design& design, const Notify& notice) {
  target.mean = mean;
  target.sd = sd;
  const bool zero_mean = design.mean == "zero";
  if (support == Support::real) {
    if (sd == 0) {
      notice(fmt::format("The target {} is constant.", shown(target.name)));
      sd = mean != 0 ? std::abs(mean) : 1;
    }
    if (!(sd > 1e-140 && std::hypot(sd, mean) < 1e140)) {
      fail(Fault::data,
           "the variance of {} is out of the range of floating-point numbers; rescale it",
           shown(target.name));
    }
    if (options.standardize) {
      target.centre = zero_mean ? 0 : mean;
      target.scale = sd;
    }
    target.level = (mean - target.centre) / target.scale;
    target.variance = std::pow(sd / target.scale, 2);
  } else if (support == Support::unit_interval) {
    target.level = std::log(mean / (1 - mean));
  } else if (!is_categorical(support)) {
    target.level = std::log(mean > 0 ? mean : 1e-3);
  }
}

// Returns the targets with only the fields that need no data: name, transform and noise column.
std::vector<Target> outline_targets(const Table& table, const ColumnSelection& selection,
                                    const DataOptions& options, const Design& design) {
  const Names& transforms = options.transforms;
  if (transforms.size() != 1 && transforms.size() != selection.targets.size()) {
    fail(Fault::options, "--transform has {} words for {} targets; give one, or one for each",
         transforms.size(), selection.targets.size());
  }
  std::vector<Target> targets(selection.targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    targets[i].name = selection.targets[i];
    targets[i].log = transforms[i % transforms.size()] == "log";
    if (!selection.has_noise) continue;
    targets[i].noise_column = table.names()[selection.fields.back().column];
    targets[i].noise_is_sd =
        noise_column(Expression::parse("--likelihood", design.likelihood)).holds_sd;
  }
  return targets;
}

// Fills the shards. For a classifier it also finds the class labels, unless `model` supplies them.
void read_rows(Table& table, TrainingData& data, const Storage& storage, const SavedModel* model,
               Team& team) {
  const ColumnSelection& selection = data.selection;
  const Index share = table.share(team).count;
  const Index most_held =
      static_cast<Index>(static_cast<double>(share) / static_cast<double>(table.rows()) *
                         static_cast<double>(data.usage.held_out)) +
      3;
  data.shard = std::make_unique<Shard>(selection.width(), share, storage, team);
  if (data.usage.held_out > 0) {
    const Storage smaller{storage.bytes ? std::optional(*storage.bytes / 4) : std::nullopt,
                          storage.folder};
    data.held_out = std::make_unique<Shard>(selection.width(), most_held, smaller, team);
  }
  const bool finds_labels = is_categorical(selection.support) && model == nullptr;
  std::vector tallies(finds_labels ? data.targets.size() : 0,
                      LabelTally(selection.support == Support::two_classes ? 2 : most_classes));
  RowReader reader(table, selection, model != nullptr ? targets_of(*model) : data.targets);
  reader.read_share(team, [&](Chunk& rows) {
    bool within_limit = true;
    for (std::size_t t = 0; t < tallies.size(); ++t)
      within_limit &= tallies[t].add(rows, selection.placement(t).target, reader.words());
    if (data.held_out) {
      Chunk held = rows;
      keep_sample(held, holdout_sampler(data.usage));
      keep_sample(rows, holdout_sampler(data.usage), false);
      data.held_out->add(*held.cells);
    }
    data.shard->add(*rows.cells);
    return within_limit;
  });
  for (std::size_t t = 0; t < tallies.size(); ++t)
    tallies[t].settle(data.targets[t], selection.field_at(selection.placement(t).target).column,
                      table, team);
  data.usage.dropped = team.total(reader.dropped());
  for (Shard* shard : {data.shard.get(), data.held_out.get()}) {
    if (shard == nullptr) continue;
    shard->seal(team);
    if (shard->table_rows() == 0) {
      fail(Fault::data,
           "every {}row of {} has a missing value; 'shardgp inspect' counts them by column",
           shard == data.shard.get() ? "" : "held-out ", table.title());
    }
  }
}

}  // namespace

Index held_out_rows(const DataOptions& options, Index rows) {
  if (!options.holdout) return 0;
  const Index count =
      std::max<Index>(1, std::llround(*options.holdout * static_cast<double>(rows)));
  if (count >= rows) fail(Fault::options, "--holdout leaves none of the {} rows to train on", rows);
  return count;
}

TrainingData load_training_data(Table& table, const ColumnSelection& selection,
                                const DataOptions& options, const Design& design,
                                const Storage& storage, const SavedModel* model,
                                const Context& context, const Notify& notice) {
  Team& team = context.team;
  TrainingData data;
  data.selection = selection;
  data.columns = table.names();
  data.usage = {table.rows(), 0, held_out_rows(options, table.rows()),
                static_cast<Index>(context.seed), options.files.reading.missing};
  data.targets = outline_targets(table, selection, options, design);
  read_rows(table, data, storage, model, team);
  if (selection.drops_missing)
    notice(fmt::format("Dropped {} of {} rows for their missing values.", data.usage.dropped,
                       table.rows()));
  if (data.held_out) notice(fmt::format("Holding out {} rows.", data.held_out->table_rows()));

  std::vector<bool> logs(selection.width());
  for (std::size_t i = 0; i < data.targets.size(); ++i)
    logs[selection.placement(i).target] = data.targets[i].log;
  const ColumnStatistics moments = column_statistics(*data.shard, logs, team);
  for (std::size_t i = 0; i < data.targets.size(); ++i) {
    const auto [at, noise_at] = selection.placement(i);
    Target& target = data.targets[i];
    scale_target(target, moments.mean[at], moments.sd[at], selection.support, options, design,
                 notice);
    data.mean_logs.push_back(target.log ? moments.mean[at] : 0);
    if (noise_at == TargetColumns::absent) continue;
    target.typical_noise =
        std::hypot(moments.mean[noise_at], target.noise_is_sd ? moments.sd[noise_at] : 0);
  }
  data.features = scale_features(selection, moments, options.standardize, notice);
  return data;
}

}  // namespace shardgp
