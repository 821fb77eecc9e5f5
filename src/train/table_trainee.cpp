#include "train/table_trainee.hpp"

#include <cmath>

#include "objectives/bounds.hpp"

namespace shardgp {
namespace {

std::function<double(const ModelState&)> noise_of(const Gp& gp) {
  if (gp.gaussian() == nullptr) return {};
  const Target& target = gp.spec().target;
  const double known =
      std::pow(target.typical_noise, target.noise_is_sd ? 2 : 1) / (target.scale * target.scale);
  return [&gp, known](const ModelState& at) {
    const Vector values = gp.parameters().constrain(at.theta);
    return known + gp.gaussian()->learned().of(values).sum();
  };
}

}  // namespace

TableTrainee::TableTrainee(const Classroom& room, std::size_t target, const FittedGp& start)
    : room_(room),
      target_(target),
      gp_(start.gp),
      columns_(room.data.selection.placement(target)),
      context_{room.team, room.options.threads, room.options.seed},
      to_data_units_(-static_cast<double>(room.data.rows()) *
                     (std::log(gp_->spec().target.scale) + room.data.mean_logs[target])) {
  Names fixed = room.options.fix;
  if (gp_->spec().design.method == "exact") {
    fixed.emplace_back("inducing");
    objective_ = make_exact(*gp_, columns_, context_,
                            subsample(*room.data.shard, room.data.rows(), 0, room.team));
  } else {
    objective_ = is_minibatch() ? make_svgp(*gp_, columns_, context_)
                                : make_collapsed(*gp_, columns_, context_);
  }
  Lesson lesson{room.options,    *objective_,
                room.batches,    room.team,
                room.notice,     gp_->parameters().mask(fixed),
                gp_->inducing(), room.data.rows(),
                noise_of(*gp_),  gp_->last().first_latent};
  learner_ = (is_minibatch() ? make_minibatch_learner : make_lbfgs_learner)(std::move(lesson),
                                                                            start.state);
}

bool TableTrainee::validation_is_due() const {
  const Index step = learner_->status().step;
  const Index interval = is_minibatch() ? 100 : 10;
  return room_.validation != nullptr && step % interval == 0 && step > stopping_.checked_step;
}

Index TableTrainee::steps_done() const {
  return learner_->status().step - (validation_is_due() ? 1 : 0);
}

bool TableTrainee::finished() const {
  const Index patience = room_.options.patience;
  const bool out_of_patience = patience > 0 && stopping_.checks_since >= patience;
  return !validation_is_due() && (learner_->status().finished || out_of_patience);
}

Metrics TableTrainee::validate(const ModelState& point, ScoreSet score_set) const {
  const Profile::Scope scope(room_.team.profile(), Phase::other);
  return room_.validation->score({gp_, point}, target_, score_set, room_.options.threads);
}

StepRecord TableTrainee::advance() {
  if (!validation_is_due()) {  // which it is if a stop interrupted it
    const Profile::Scope scope(room_.team.profile(), Phase::update);
    learner_->advance();
  }
  const StepStatus status = learner_->status();
  StepRecord record{gp_->spec().target.name, status, status.value + to_data_units_, {}};
  if (validation_is_due()) {
    record.validation = validate(learner_->point(), ScoreSet::brief);
    stopping_.observe(status.step, metric(record.validation, "nlpd"), learner_->point());
  }
  return record;
}

SavedModel::Entry TableTrainee::current() const {
  return {{gp_, learner_->point()}, {}, learner_->status().step};
}

// With `polish`, q becomes the optimum over all rows, which the pass for the bounds finds anyway.
SavedModel::Entry TableTrainee::measure(ModelState point, Index step, bool polish) {
  AllRows rows(*room_.data.shard);
  const bool has_bounds =
      gp_->gaussian() != nullptr && !gp_->is_deep() && gp_->spec().design.method != "exact";
  std::map<std::string, double> findings;
  ObjectiveValue found;
  if (!has_bounds || !is_minibatch()) objective_->evaluate(point, rows, {}, found);
  if (has_bounds) {
    Bounds bounds =
        marginal_likelihood_bounds(*gp_, columns_, context_, point, rows, room_.data.rows());
    findings = {{"lower_bound", bounds.lower + to_data_units_},
                {"upper_bound", bounds.upper + to_data_units_},
                {"unexplained_share", bounds.unexplained_share},
                {"unexplained_to_noise", bounds.unexplained_to_noise}};
    if (is_minibatch()) found.value = polish ? bounds.at_best_q : bounds.at_q;
    if (is_minibatch() && polish) point.q[0] = std::move(bounds.best);
  }
  room_.team.share({&found.value, 1});
  if (!std::isfinite(found.value)) {
    fail(Fault::data,
         "the objective of {} on all rows is not finite; resume with more --steps, or check the "
         "starting values",
         shown(gp_->spec().target.name));
  }
  findings["objective"] = found.value + to_data_units_;
  return {{gp_, std::move(point)}, std::move(findings), step};
}

std::pair<SavedModel::Entry, StepRecord> TableTrainee::conclude() {
  StepStatus status = learner_->status();
  status.finished = true;
  SavedModel::Entry entry =
      measure(learner_->point(), status.step, room_.options.natural && status.step > 0);
  StepRecord record{gp_->spec().target.name, status, entry.findings["objective"], {}};
  if (room_.validation == nullptr) return {std::move(entry), record};

  Metrics metrics = validate(entry.fitted.state, ScoreSet::full);
  record.validation.assign(metrics.begin(), metrics.begin() + 2);
  if (room_.options.patience > 0 && stopping_.best_step > 0 &&
      !(metric(metrics, "nlpd") <= stopping_.best_nlpd)) {
    room_.notice(fmt::format(
        "Keeping the model of {} from step {}, which has the best validation NLPD, {:.4f}.",
        shown(record.target), stopping_.best_step, stopping_.best_nlpd));
    entry = measure(stopping_.best, status.step, false);
    entry.findings["best_step"] = static_cast<double>(stopping_.best_step);
    metrics = validate(entry.fitted.state, ScoreSet::full);
  }
  for (const auto& [name, value] : metrics) entry.findings["validation_" + name] = value;
  return {std::move(entry), record};
}

StateDict TableTrainee::save() const {
  StateDict entries;
  entries.nest("learner", learner_->save());
  entries.nest("early_stopping", stopping_.save());
  return entries;
}

void TableTrainee::restore(ModelState point, const StateDict& state) {
  learner_->restore(std::move(point), state.part("learner"));
  stopping_ = EarlyStopping::load(state.part("early_stopping"));
}

}  // namespace shardgp
