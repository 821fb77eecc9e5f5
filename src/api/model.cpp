#include "shardgp/model.hpp"

#include <numeric>

#include "analysis/target_covariance.hpp"
#include "api/parts.hpp"
#include "job/run_files.hpp"
#include "linalg/simd.hpp"
#include "methods/catalogue.hpp"
#include "methods/description.hpp"
#include "sources/cells.hpp"

namespace shardgp {
namespace {

[[noreturn]] void refuse_cell(Index row, Index column, double cell, const char* rule) {
  fail(Fault::data, "x({}, {}) is {}, and must be {}", row, column,
       std::isnan(cell) ? "NaN" : fmt::format("{}", cell), rule);
}

// Checks x(row, k), and returns it as `Input::encode` takes it.
double input_value(const Model::Parts& parts, const MatrixRef& x, Index row, Index k) {
  const Input& input = parts.inputs[k];
  const double cell = x(row, k);
  if (std::isnan(cell) && parts.usage.imputes) return cell;
  if (!std::isfinite(cell)) refuse_cell(row, k, cell, "finite");
  if (input.is_beyond_pole(cell)) refuse_cell(row, k, cell, "between -90 and 90, as a latitude");
  if (!input.is_category()) return input.kind == Input::Kind::date ? cell / seconds_a_day : cell;
  if (cell == Model::unseen_level) return Input::unseen;
  if (cell < 0 || cell >= static_cast<double>(input.width()) || cell != std::floor(cell))
    refuse_cell(row, k, cell, "the position of one of its column's levels");
  return cell;
}

const Predictor& predictor_of(const Model::Parts& parts, std::size_t target) {
  parts.require_target(target);
  return parts.predictor(target);
}

// Calls visit(row indices, encoded chunk) on consecutive blocks of the rows of `x`.
void in_parts(const Model::Parts& parts, const MatrixRef& x, const auto& visit) {
  constexpr Index size = 2048;
  Index first = 0;
  do {  // runs once even if there are no rows, so that a wrong shape is still refused
    const RowRange rows{first, std::min(size, x.rows() - first)};
    visit(Eigen::seqN(rows.first, rows.count), parts.encode(x, rows));
  } while ((first += size) < x.rows());
}

}  // namespace

std::vector<Column> columns_of_inputs(const std::vector<Input>& inputs) {
  std::vector<Column> columns;
  columns.reserve(inputs.size());
  for (const Input& input : inputs)
    columns.push_back({input.column, input.levels, input.kind == Input::Kind::date});
  return columns;
}

Model::Parts::Parts(LoadedModel model)
    : LoadedModel(std::move(model)), input_columns(columns_of_inputs(inputs)) {
  for (std::size_t t = 0; t < targets.size(); ++t)
    target_columns.push_back({spec(t).target.name, spec(t).target.labels});
}

TargetColumns Model::Parts::placement(const MatrixRef& x) const {
  const Index features = spec().features.scale.size();
  const Index extra = x.cols() - std::ssize(inputs);
  Index placed = 0;
  const auto place = [&](const std::string& name) {
    return !name.empty() && placed < extra ? features + placed++ : TargetColumns::absent;
  };
  TargetColumns at;
  at.offset = place(spec().target.offset_column);
  at.noise = place(spec().target.noise_column);
  if (placed != extra) {
    fail(Fault::data, "x has {}, but the model has {}: {}", count_of(x.cols(), "column"),
         count_of(std::ssize(inputs), "input"), some_of(names_of(inputs)));
  }
  return at;
}

Chunk& Model::Parts::encode(const MatrixRef& x, RowRange range) const {
  const TargetColumns at = placement(x);
  const Index features = spec().features.scale.size();
  const Index extra = x.cols() - std::ssize(inputs);
  thread_local Chunk chunk;
  chunk.shape(features + extra, range.count);
  (*chunk.cells).setZero();
  (*chunk.weight).setOnes();
  std::iota(chunk.number.begin(), chunk.number.end(), range.first);
  for (Index k = 0; k < std::ssize(inputs); ++k) {
    for (Index i = 0; i < range.count; ++i)
      inputs[k].encode(input_value(*this, x, range.first + i, k), &chunk.cells(0, i));
  }
  const bool has_link = targets[0].fitted.gp->support() != Support::real;
  for (Index place = features; place < features + extra; ++place) {
    const Index k = std::ssize(inputs) + place - features;
    for (Index row = range.first; row < range.end(); ++row) {
      const double cell = chunk.cells(place, row - range.first) = x(row, k);
      if (!std::isfinite(cell)) refuse_cell(row, k, cell, "finite");
      if (place == at.noise && cell <= 0) refuse_cell(row, k, cell, "above 0, as a noise level");
      if (place == at.offset && has_link && std::abs(cell) > 100)
        refuse_cell(row, k, cell, "between -100 and 100, as the logarithm of an exposure");
    }
  }
  return chunk;
}

Model Model::load(const std::filesystem::path& path, int threads) {
  if (threads < 1) fail(Fault::options, "threads is {}, but it must be at least 1", threads);
  simd::limit_target_from_environment();
  Reducer alone;
  Team team(alone);
  return Model(std::make_shared<const Parts>(
      LoadedModel::open_whole(path, {team, threads}, [](const std::string&) {})));
}

void Model::save(const std::filesystem::path& path) const {
  write_archive(path, "model", parts_->save());
}

const std::vector<Column>& Model::inputs() const { return parts_->input_columns; }
const std::vector<Column>& Model::targets() const { return parts_->target_columns; }
const std::string& Model::noise_column() const { return parts_->spec().target.noise_column; }
const std::string& Model::offset_column() const { return parts_->spec().target.offset_column; }
bool Model::imputes() const { return parts_->usage.imputes; }
std::string Model::description() const { return json_text(describe(*parts_)); }

void Model::Parts::require_target(std::size_t target) const {
  if (target < targets.size()) return;
  fail(Fault::options, "there is no target {}; the model's are numbered from 0 to {}", target,
       targets.size() - 1);
}

const Column& Model::target_at(std::size_t target) const {
  parts_->require_target(target);
  return targets()[target];
}

void Model::fill_prediction(const MatrixRef& x, std::size_t target, Prediction& out) const {
  const Predictor& predictor = predictor_of(*parts_, target);
  in_parts(*parts_, x, [&](auto rows, const Chunk& chunk) {
    const Matrix found =
        predictor.predict(chunk, parts_->placement(x), out.lower.size() > 0).numbers;
    if (out.probabilities.cols() > 0) {
      out.probabilities(rows, Eigen::indexing::all) = found;
      return;
    }
    Index column = 0;  // in the order of Predictions::Column
    for (Vector* part : {&out.mean, &out.variance, &out.lower, &out.upper, &out.latent_mean,
                         &out.latent_variance}) {
      if (part->size() > 0) (*part)(rows) = found.col(column);
      ++column;
    }
  });
}

void Model::fill_quantile(const MatrixRef& x, double probability, std::size_t target,
                          Vector& out) const {
  const Predictor& predictor = predictor_of(*parts_, target);
  predictor.require_numbers("a quantile");
  if (!(probability > 0 && probability < 1))
    fail(Fault::options, "the probability must be above 0 and below 1, not {}", probability);
  in_parts(*parts_, x, [&](auto rows, const Chunk& chunk) {
    out(rows) = predictor.quantile(chunk, parts_->placement(x), probability);
  });
}

void Model::fill_covariance(const MatrixRef& x, std::size_t target, Matrix& out) const {
  if (x.rows() > most_joint_rows) {
    fail(Fault::options,
         "a joint covariance takes up to {} rows, and x has {}; draw samples instead",
         most_joint_rows, x.rows());
  }
  view(out) = predictor_of(*parts_, target).covariance(parts_->encode(x, {0, x.rows()}));
}

void Model::fill_target_covariance(const MatrixRef& x, bool latent, Matrix& out) const {
  if (x.rows() != 1)
    fail(Fault::options, "the covariance between targets takes one row, and x has {}", x.rows());
  std::vector<std::size_t> all(targets().size());
  std::iota(all.begin(), all.end(), 0);
  view(out) = shardgp::target_covariance(*parts_, all, parts_->encode(x, {0, 1}),
                                         parts_->placement(x), !latent);
}

void Model::fill_gradients(const MatrixRef& x, std::size_t target, Gradients& out) const {
  const Predictor& predictor = predictor_of(*parts_, target);
  in_parts(*parts_, x, [&](auto rows, const Chunk& chunk) {
    const InputGradients found = predictor.gradients(chunk, 1, parts_->placement(x));
    for (Index k = 0; k < out.mean.cols(); ++k) {
      const Input& input = parts_->inputs[k];
      const double unit = input.is_category() ? 0 : inputs()[k].is_date ? 1 / seconds_a_day : 1;
      out.mean(rows, k) = unit * found.mean.col(input.first);
      out.variance(rows, k) = unit * found.variance.col(input.first);
    }
  });
}

void Model::fill_sample(const MatrixRef& x, std::uint64_t seed, std::size_t target, bool latent,
                        Index first_row, Matrix& out) const {
  const Predictor& predictor = predictor_of(*parts_, target);
  predictor.require_numbers("a draw");
  if (first_row < 0) fail(Fault::options, "first_row must be at least 0, not {}", first_row);
  const TargetColumns columns = parts_->placement(x);
  const auto draws = predictor.draw({0, out.cols()}, seed, target);
  in_parts(*parts_, x, [&](auto rows, Chunk& chunk) {
    for (Index& number : chunk.number) number += first_row;
    out(rows, Eigen::indexing::all) =
        latent ? draws->latent(chunk, 1, columns) : draws->response(chunk, 1, columns)[0];
  });
}

}  // namespace shardgp
