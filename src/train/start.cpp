#include "train/start.hpp"

#include <algorithm>

#include "train/inducing.hpp"
#include "train/warm_start.hpp"

namespace shardgp {
namespace {

constexpr double default_jitter = 1e-6;
constexpr Index auto_exact_rows = 1000;
constexpr Index auto_collapsed_rows = 20'000;

Index default_inducing(const Design& design) { return design.layers > 1 ? 128 : 256; }

std::pair<std::string, std::string> automatic_method(const TrainOptions& options, Index rows,
                                                     const SavedModel* source) {
  const std::string likelihood =
      Expression::parse("--likelihood", options.design.likelihood).name();
  if (likelihood != "gaussian")
    return {"svgp", "the " + likelihood + " likelihood has no collapsed bound"};
  if (options.asks_for_minibatches()) return {"svgp", "options for minibatch training are given"};
  if (rows > auto_collapsed_rows) {
    return {"svgp", fmt::format("minibatches are faster above {} rows", auto_collapsed_rows)};
  }
  const bool from_exact = source != nullptr && source->spec().design.method == "exact";
  const bool sparse = options.inducing || !options.inducing_file.empty() ||
                      (source != nullptr && !from_exact) || options.design.bound == "tight";
  if (from_exact && !sparse && rows <= most_exact_rows)
    return {"exact", "the model of --init-from is exact"};
  if (rows <= auto_exact_rows && !sparse) {
    return {"exact", fmt::format("up to {} rows need no approximation", auto_exact_rows)};
  }
  return {"sgpr",
          fmt::format("the noise is Gaussian, and up to {} rows are quick to pass over in full",
                      auto_collapsed_rows)};
}

// Makes one target's starting model. The search for Z runs on rank 0, in slices.
class Starter {
 public:
  Starter(const TrainOptions& options, Specification spec, const FittedGp* source, Matrix given_z)
      : options_(options), spec_(std::move(spec)), source_(source), z_(std::move(given_z)) {
    if (source_ == nullptr) return;
    const Gp& gp = *source_->gp;
    spec_ = with_scaling_of(gp.spec(), spec_);
    source_values_ = gp.parameters().constrain(source_->state.theta);
    if (is_exact() || gp.spec().design.method == "exact") return;
    z_ = gp.first().z(source_values_);
    if (options.inducing.value_or(z_.rows()) < z_.rows()) {
      fail(Fault::options,
           "--inducing is {}, but the model of --init-from has {}; it can only grow",
           options.inducing.value_or(0), z_.rows());
    }
  }

  // Whether the new model has room for what the source had to leave out.
  [[nodiscard]] bool outgrows_source() const {
    const Design& from = source_->gp->spec().design;
    return from.method != "exact" && (is_exact() || wanted() > from.inducing);
  }

  bool give_second_chance() {
    return shorten_lost_lengthscales(source_->gp->parameters(), source_values_);
  }

  FittedGp run(const Chunk& sample, TargetColumns placement, Team& team) {
    encode_tile(spec_, placement, sample, 0, sample.count(), tile_);
    if (is_exact()) z_ = (*tile_.x).transpose();
    const Index extra = is_exact() ? 0 : wanted() - z_.rows();
    const Matrix candidates =
        extra > 0 ? distinct_candidates(*tile_.x, z_, options_.seed) : Matrix();
    spec_.design.inducing = z_.rows() + std::min(extra, candidates.cols());
    const auto gp = std::make_shared<const Gp>(spec_, &tile_);

    std::unique_ptr<InducingSearch> search;
    team.work_through([&] {
      if (!team.leads() || spec_.design.inducing == z_.rows()) return false;
      if (!search) search = make_search(*gp, candidates);
      return search->advance();
    });
    return FittedGp::load(team.from_leader([&] {
      return FittedGp{gp, state(*gp, search ? search->result() : z_)}.save();
    }));
  }

  [[nodiscard]] Index wanted() const {
    return options_.inducing.value_or(z_.rows() > 0 ? z_.rows() : default_inducing(spec_.design));
  }

 private:
  [[nodiscard]] bool is_exact() const { return spec_.design.method == "exact"; }

  // The noise steadies an exact GP's factorisation, so it starts without jitter.
  [[nodiscard]] double automatic_jitter() const {
    if (!is_exact()) return default_jitter;
    const bool from_exact = source_ != nullptr && source_->gp->spec().design.method == "exact";
    return from_exact ? source_->state.jitter : 0;
  }

  // Those that the source has under the same name are the source's.
  [[nodiscard]] Vector hyperparameters(const Gp& gp) const {
    Vector values = gp.parameters().starting_values();
    if (source_ == nullptr) return values;
    const auto& known = source_->gp->parameters().entries();
    for (const Parameters::Entry& entry : gp.parameters().entries()) {
      const auto same = std::ranges::find(known, entry.name, &Parameters::Entry::name);
      if (same != known.end() && same->slice.size == entry.slice.size)
        entry.slice.of(values) = same->slice.of(source_values_);
    }
    return values;
  }

  [[nodiscard]] std::unique_ptr<InducingSearch> make_search(const Gp& gp,
                                                            const Matrix& candidates) const {
    if (options_.inducing_init != "greedy" && z_.rows() == 0) {
      const int rounds = options_.inducing_init == "kmeans" ? 10 : 0;
      return kmeans_search(candidates, spec_.design.inducing, spec_.features.spread, rounds);
    }
    return greedy_search(gp, hyperparameters(gp), z_, candidates);
  }

  [[nodiscard]] ModelState state(const Gp& gp, const Matrix& z) const {
    ModelState start =
        gp.start(hyperparameters(gp), z, options_.jitter.value_or(automatic_jitter()));
    if (source_ == nullptr || is_exact() || z_.rows() == 0) return start;
    const Gp& from = *source_->gp;
    if (from.layers().size() != gp.layers().size() || from.last().d != gp.last().d) return start;

    // The Cholesky factor of the old points heads that of all, so the whitened q carries over as it
    // is, with the prior for the new points.
    Vector values = gp.parameters().constrain(start.theta);
    for (std::size_t l = 0; l < gp.layers().size(); ++l)
      gp.layers()[l].z(values).topRows(z_.rows()) = from.layers()[l].z(source_values_);
    start.theta = gp.parameters().unconstrain(values);
    start.jitter = options_.jitter.value_or(source_->state.jitter);
    for (std::size_t k = 0; k < start.q.size(); ++k) {
      start.q[k].mean.head(z_.rows()) = source_->state.q[k].mean;
      start.q[k].factor.topLeftCorner(z_.rows(), z_.rows()) = source_->state.q[k].factor;
    }
    return start;
  }

  const TrainOptions& options_;
  Specification spec_;
  const FittedGp* source_;
  Vector source_values_;
  Matrix z_;  // the inducing inputs that are settled before any search
  Tile tile_;
};

// Collective. Lost inputs start afresh where the new model or the new data may have a use for them.
bool deserves_second_chance(const TrainOptions& options, const Starter& starter,
                            const std::function<bool()>& fits_worse, Team& team) {
  if (options.steps == 0 || std::ranges::count(options.fix, "kernel") > 0) return false;
  if (starter.outgrows_source()) return true;
  bool is_worse = false;
  team.leader([&] { is_worse = fits_worse(); });
  return team.total(is_worse ? 1 : 0) > 0;
}

Index sample_size(const TrainOptions& options, const TrainingData& data) {
  if (options.design.method == "exact") return data.rows();
  const Index affordable = std::min<Index>(20'000, (Index{1} << 21) / data.selection.width());
  return std::max(affordable, 4 * options.inducing.value_or(default_inducing(options.design)));
}

}  // namespace

std::string choose_method(const TrainOptions& options, Index rows, const SavedModel* source,
                          const Notify& notice) {
  const std::string& method = options.design.method;
  if (method == "auto") {
    auto [choice, reason] = automatic_method(options, rows, source);
    notice(fmt::format("The method is {}, because {}.", choice, reason));
    return choice;
  }
  if (method == "exact" && rows > most_exact_rows) {
    fail(Fault::options,
         "--method exact takes up to {} rows, and the table has {}; use sgpr or svgp",
         most_exact_rows, rows);
  }
  if (method == "exact" && (options.inducing || !options.inducing_file.empty()))
    notice("The exact GP has no inducing points, so the options for them have no effect.");
  if (!options.design.takes_batches() && options.asks_for_minibatches()) {
    notice(fmt::format(
        "{} uses L-BFGS on all rows, so the options for minibatch training have no effect.",
        method));
  }
  return method;
}

void settle_design(Design& design, const Names& features) {
  if (design.method == "deep") {
    constexpr Index widest_default = 30;
    if (design.layers == 0) design.layers = 2;
    if (design.width == 0) design.width = std::min(std::ssize(features), widest_default);
    if (design.samples == 0) design.samples = 2;
  }
  const Vector ones = Vector::Ones(std::ssize(features));
  Specification spec{{features, ones, ones, ones, ones, ones}, {}, design};
  spec.target.labels = {"", ""};
  const Gp trial(spec);
}

Matrix read_inducing_file(const TrainOptions& options, const TrainingData& data, Team& team) {
  if (options.inducing_file.empty() || options.design.method == "exact") return {};
  Table table(TableFiles{{options.inducing_file}}, team);
  table.count_rows(team);
  if (table.rows() > most_inducing || table.rows() != options.inducing.value_or(table.rows())) {
    fail(Fault::options, "--inducing-file {} has {} rows, but {}", table.title(), table.rows(),
         options.inducing ? fmt::format("--inducing is {}", *options.inducing)
                          : fmt::format("the limit is {}", most_inducing));
  }
  RowReader reader(table, match_inputs(table, data.blank_model()));
  Chunk chunk;
  team.each([&] { chunk = reader.read({0, table.rows()}); });
  return (((*chunk.cells).colwise() - data.features.centre).array().colwise() /
          data.features.scale.array())
      .transpose();
}

Index planned_inducing(const TrainOptions& options, const SavedModel* source, Index rows) {
  if (options.design.method == "exact") return rows;
  if (!options.inducing_file.empty()) return options.inducing.value_or(1);
  const bool inherits = source != nullptr && source->spec().design.method != "exact";
  const Index settled = inherits ? source->spec().design.inducing : 0;
  const Index wanted =
      options.inducing.value_or(inherits ? settled : default_inducing(options.design));
  return std::min(wanted, settled + rows);
}

SavedModel starting_model(const TrainOptions& options, const TrainingData& data,
                          const SavedModel* source, const Matrix& given_z, Team& team,
                          const Notify& notice) {
  const bool sparse = options.design.method != "exact";
  const Chunk sample = subsample(*data.shard, sample_size(options, data), options.seed, team);
  SavedModel model = data.blank_model();
  const Names far =
      source != nullptr ? features_far_from(source->spec().features, data.features) : Names();
  if (!far.empty()) {
    notice(fmt::format(
        "All new values of {} lie outside the earlier model's range, so a run without --init-from "
        "may well fit better.",
        some_of(far)));
  }
  for (std::size_t i = 0; i < data.targets.size(); ++i) {
    Starter starter(options, {data.features, data.targets[i], options.design},
                    source != nullptr ? &source->targets[i].fitted : nullptr, given_z);
    const TargetColumns placement = data.selection.placement(i);
    const auto is_worse = [&] {
      return fits_worse(source->targets[i], source->rows, sample, placement);
    };
    if (source != nullptr && deserves_second_chance(options, starter, is_worse, team) &&
        starter.give_second_chance()) {
      notice(fmt::format(
          "The earlier model of {} had given up on some inputs, so their lengthscales start short "
          "again.",
          shown(data.targets[i].name)));
    }
    model.targets.push_back({starter.run(sample, placement, team), {}, 0});
    const Index m = model.spec(i).design.inducing;
    if (i == 0 && sparse && m < starter.wanted()) {
      notice(fmt::format("Using {} inducing points, not {}: there are no more distinct rows{}.", m,
                         starter.wanted(),
                         sample.count() < data.rows() ? " in a sample of the table" : ""));
    }
  }
  return model;
}

Sampler make_sampler(const TrainOptions& options, const SavedModel& model) {
  const Design& design = model.spec().design;
  const Index batch = options.batch_size.value_or(std::max<Index>(1024, 4 * design.inducing));
  return {model.rows,
          design.takes_batches() ? batch : model.rows,
          {options.seed, Stream::batches},
          !options.batch_size};
}

}  // namespace shardgp
