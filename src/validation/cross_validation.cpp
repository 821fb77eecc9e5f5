#include "validation/cross_validation.hpp"

#include "job/run_files.hpp"
#include "methods/catalogue.hpp"
#include "report/evaluation.hpp"
#include "train/train.hpp"
#include "validation/folds.hpp"

namespace shardgp {
namespace {

OptionTable own_options() {
  using enum Option::Scope;
  using enum Option::Form;
  return {{"folds",
           "K|loo",
           "5",
           launch,
           value,
           "The number of folds, up to 1000. With loo, each row is left out in turn; that needs "
           "Gaussian noise, and takes only one fit.",
           {"loo"}},
          {"groups", "COLUMN", "", launch, value,
           "Keep rows with the same value in this column in one fold, such as those of one site. "
           "With --folds loo, each group is left out in turn."},
          report_option()};
}

bool is_fixed(const ModelOptions& options) {
  const Names& fix = options.optimizer.fix;
  return options.optimizer.steps == 0 ||
         (std::ranges::count(fix, "kernel") > 0 && std::ranges::count(fix, "likelihood") > 0);
}

class Validator {
 public:
  Validator(const OptionMap& given, Team& team, const Observer& observer)
      : given_(cross_validation_options(), given),
        options_(training_options(given)),
        context_{team, options_.resources.threads, options_.seed},
        observer_(observer),
        report_(given_("report").text()) {}

  CrossValidation run() {
    std::optional<Index> count;
    if (const OptionValue folds = given_("folds"); lowercase(folds.text()) != "loo") {
      if (!parse_integer(folds.text())) folds.refuse("a number of folds, or loo");
      count = folds.integer(2, Folds::most);
    }
    const std::string groups = given_("groups").text();
    if (options_.data.files.paths.empty())
      fail(Fault::options, "--data is missing; name the table to cross-validate on");
    context_.team.leader([&] { check_output(report_, options_.data.files.all()); });
    if (count || !groups.empty()) {
      refit(divide(count, groups));
    } else {
      leave_out_each_row();
    }
    if (!options_.model.start.init_from.empty())
      result_.method += " If the model of --init-from saw these rows, the scores are optimistic.";
    return result_;
  }

 private:
  static TrainOptions training_options(OptionMap given) {
    for (const Option& option : own_options()) given.erase(option.name);
    return read_train_options(given);
  }

  // The column of groups is no input, unless the user names it as one.
  Folds divide(std::optional<Index> count, const std::string& groups) {
    Table table(options_.data.files, context_.team);
    table.count_rows(context_.team);
    if (groups.empty()) return Folds::of_rows(table, count.value_or(0), context_);
    const std::vector<std::size_t> columns = find_columns(table, {groups}, "--groups");
    if (columns.size() > 1)
      fail(Fault::options, "--groups takes one column, not {}", shown(groups));
    DataOptions& data = options_.data;
    const auto is_in = [&](const Names& items) {
      return std::ranges::any_of(items, [&](const std::string& item) {
        return std::ranges::count(table.find_all(item), columns[0]) > 0;
      });
    };
    if (!is_in(data.features) && !is_in(data.categorical) && !is_in(data.ignore) &&
        !is_in(data.targets)) {
      data.ignore.push_back(groups);
      options_.given["ignore"] = join_list(data.ignore);
    }
    return Folds::of_groups(table, columns[0], count, context_);
  }

  void refit(const Folds& folds) {
    const Notify silence = [](const std::string&) {};
    result_.folds = folds.count();
    result_.is_refitted = !is_fixed(options_.model);
    const std::string groups = given_("groups").text();
    result_.method = fmt::format(
        "Each of {} folds{} was predicted by a model of the other folds. The hyperparameters were "
        "{}.",
        folds.count(), groups.empty() ? "" : " of whole groups in " + shown(groups),
        result_.is_refitted ? "refitted for each fold" : "held fixed, not refitted");
    for (Index fold = 0; fold < folds.count(); ++fold) {
      options_.data.sets_aside = [&](Index row) { return folds.of(row) == fold; };
      // The notices and warnings about the table are the same for every fold.
      const Observer quiet{silence, silence};
      auto [saved, data] =
          train_and_keep_data(options_, context_.team, fold == 0 ? observer_ : quiet);
      const LoadedModel model = loaded(std::move(saved));
      score(model, data, *data.held_out, {model.predictors.begin(), model.predictors.end()},
            std::max<Index>(1, TableScores::sample_rows / folds.count()));
      observer_.notice(fmt::format("Fold {} of {}: trained on {}, and predicted {}.", fold + 1,
                                   folds.count(), count_of(model.rows, "row"),
                                   data.held_out->table_rows()));
      if (fold + 1 == folds.count())
        conclude(model, " The plots of the inputs show the last model.");
    }
  }

  void leave_out_each_row() {
    const Design& design = options_.model.design;
    if (Expression::parse("--likelihood", design.likelihood).name() != "gaussian")
      refuse_closed_form("Gaussian noise");
    if (design.layers > 1) refuse_closed_form("a single layer");
    if (options_.model.correlates) refuse_closed_form("independent targets");
    auto [saved, data] = train_and_keep_data(options_, context_.team, observer_);
    if (std::ranges::min(data.targets, {}, &Target::rows).rows < saved.rows)
      refuse_closed_form("a table without empty cells");
    if (saved.rows < 2) fail(Fault::data, "cross-validation needs at least two rows");
    for (std::size_t t = 0; t < saved.targets.size(); ++t)
      optimise_q(saved.targets[t].fitted, data, t);
    const LoadedModel model = loaded(std::move(saved));
    Predictors predictors;
    context_.team.each([&] {
      const Method& method = find_method(model.spec().design.method);
      for (const SavedModel::Entry& entry : model.targets)
        predictors.push_back(method.make_leave_one_out(entry.fitted, Cores(context_.threads)));
    });
    result_.folds = model.rows;
    result_.method = fmt::format(
        "Each row was predicted from all the others, in closed form. The hyperparameters were not "
        "refitted{}.",
        is_fixed(options_.model)
            ? ""
            : ": they were fitted once, to all rows, so the scores are slightly optimistic");
    score(model, data, *data.shard, predictors, TableScores::sample_rows);
    conclude(model, "");
  }

  [[noreturn]] static void refuse_closed_form(const char* need) {
    fail(Fault::options, "--folds loo needs {}; give a number of folds, such as --folds 10", need);
  }

  // The closed form needs the optimal q, which minibatch training may not have reached. Collective.
  void optimise_q(FittedGp& fitted, const TrainingData& data, std::size_t target) const {
    if (!fitted.gp->is_conjugate()) refuse_closed_form("a single layer and the ELBO");
    const MethodTraits& traits = find_method(fitted.gp->spec().design.method).traits;
    if (!traits.takes_batches || !traits.has_inducing_points) return;
    AllRows rows(*data.shard);
    ObjectiveValue unused;
    make_collapsed(*fitted.gp, data.selection.placement(target), context_)
        ->evaluate(fitted.state, rows, {0, Derivatives::none}, unused);
  }

  [[nodiscard]] LoadedModel loaded(SavedModel saved) const {
    std::unique_ptr<LoadedModel> model;
    context_.team.each([&] {
      model = std::make_unique<LoadedModel>(std::move(saved), Path(), Cores(context_.threads));
    });
    return std::move(*model);
  }

  void score(const SavedModel& model, const TrainingData& data, const Shard& rows,
             const Predictors& predictors, Index sample_rows) {
    if (!scorer_) scorer_ = std::make_unique<TableScorer>(model, data.selection, context_.threads);
    const Sampler sampler(rows.table_rows(), sample_rows, KeyedRandom(0, Stream::report));
    AllRows all(rows);
    for_each_to_predict(predictors, context_, all,
                        [&](const Chunk& chunk) { scorer_->add(predictors, chunk, sampler); });
  }

  void conclude(const LoadedModel& model, const std::string& on_plots) {
    TableScores scored = scorer_->conclude(context_.team);
    scored.title = options_.data.files.paths[0];
    scored.has_new_groups = !given_("groups").text().empty();
    scored.dropped = model.usage.dropped;
    result_.targets = targets_of(model);
    result_.evaluation =
        present_scores(model, scored, report_, result_.method + on_plots, context_);
  }

  OptionReader given_;
  TrainOptions options_;
  Context context_;
  const Observer& observer_;
  std::string report_;
  std::unique_ptr<TableScorer> scorer_;
  CrossValidation result_;
};

}  // namespace

const OptionTable& cross_validation_options() {
  static const OptionTable table = [] {
    // There is no run's folder, and the folds take the place of validation rows.
    const Names unused = {"out",     "resume",  "overwrite",  "checkpoint-every", "max-time",
                          "profile", "holdout", "validation", "patience"};
    OptionTable options = concatenate({own_options(), train_options()});
    std::erase_if(
        options, [&](const Option& option) { return std::ranges::count(unused, option.name) > 0; });
    return common_first(options, {"data", "folds", "groups", "report", "target", "features",
                                  "ignore", "likelihood", "kernel", "inducing"});
  }();
  return table;
}

CrossValidation cross_validate(const OptionMap& given, Team& team, const Observer& observer) {
  return Validator(given, team, observer).run();
}

}  // namespace shardgp
