#include <cfenv>

#include "api/parts.hpp"
#include "shardgp/shardgp.h"

struct shardgp_model {
  shardgp::Model model;
};

namespace shardgp {
namespace {

using PointByPoint = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

thread_local std::string last_error;

// Runs `action`, and turns any exception into a code. A simulation may trap floating-point
// exceptions or report their flags, so ours are hidden from it.
int with_error_code(const auto& action) noexcept {
  std::fenv_t callers;
  std::feholdexcept(&callers);
  int code = SHARDGP_OK;
  try {
    action();
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    last_error = error.what();
    code = static_cast<int>(error.fault());
  }
  std::fesetenv(&callers);
  return code;
}

// Checks the arguments that all predictions share, and passes `x` and the target on to `action`.
int with_points(const shardgp_model* model, int target, std::int64_t rows, int columns,
                const double* x, const auto& action) {
  return with_error_code([&] {
    if (model == nullptr) fail(Fault::options, "the model has not been loaded");
    if (target < 0)
      fail(Fault::options, "the target's number is {}, and cannot be negative", target);
    if (rows < 0 || columns < 0)
      fail(Fault::options, "x cannot have {} rows of {} columns", rows, columns);
    if (x == nullptr && rows > 0) fail(Fault::options, "x is a null pointer");
    model->model.parts().require_target(target);
    const Eigen::Map<const Matrix, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>> points(
        x, rows, columns, {1, std::max(columns, 1)});
    action(model->model, MatrixRef(points), static_cast<std::size_t>(target));
  });
}

void copy_out(const ConstView& result, double* out) {
  if (out != nullptr) Eigen::Map<PointByPoint>(out, result.rows(), result.cols()) = result;
}

Prediction moments_of(const Model& model, const MatrixRef& x, std::size_t target) {
  model.parts().predictor(target).require_numbers("a mean or a variance");
  return model.predict(x, target, false);
}

const Column* column_at(const shardgp_model* model, bool is_input, int position) {
  if (model == nullptr) return nullptr;
  const std::vector<Column>& all = is_input ? model->model.inputs() : model->model.targets();
  return position >= 0 && position < std::ssize(all) ? &all[position] : nullptr;
}

const char* name_of(const Column* column) {
  return column != nullptr ? column->name.c_str() : nullptr;
}

int levels_of(const Column* column) {
  return column != nullptr ? static_cast<int>(column->levels.size()) : 0;
}

const char* level_of(const Column* column, int position) {
  return position >= 0 && position < levels_of(column) ? column->levels[position].c_str() : nullptr;
}

}  // namespace

extern "C" {

const char* shardgp_last_error() { return last_error.c_str(); }

int shardgp_load(const char* path, shardgp_model** model) {
  return with_error_code([&] {
    if (model != nullptr) *model = nullptr;
    if (path == nullptr || model == nullptr)
      fail(Fault::options, "shardgp_load was given a null pointer");
    *model = new shardgp_model{Model::load(path)};
  });
}

void shardgp_free(shardgp_model* model) { delete model; }

int shardgp_input_count(const shardgp_model* model) {
  return model != nullptr ? static_cast<int>(model->model.inputs().size()) : 0;
}
int shardgp_target_count(const shardgp_model* model) {
  return model != nullptr ? static_cast<int>(model->model.targets().size()) : 0;
}
int shardgp_level_count(const shardgp_model* model, int input) {
  return levels_of(column_at(model, true, input));
}
int shardgp_class_count(const shardgp_model* model, int target) {
  return levels_of(column_at(model, false, target));
}
const char* shardgp_input_name(const shardgp_model* model, int input) {
  return name_of(column_at(model, true, input));
}
const char* shardgp_target_name(const shardgp_model* model, int target) {
  return name_of(column_at(model, false, target));
}
const char* shardgp_level_name(const shardgp_model* model, int input, int level) {
  return level_of(column_at(model, true, input), level);
}
const char* shardgp_class_name(const shardgp_model* model, int target, int position) {
  return level_of(column_at(model, false, target), position);
}

int shardgp_predict(const shardgp_model* model, int target, std::int64_t rows, int columns,
                    const double* x, double* mean, double* variance) {
  return with_points(model, target, rows, columns, x, [&](const auto&... arguments) {
    const Prediction found = moments_of(arguments...);
    copy_out(found.mean, mean);
    copy_out(found.variance, variance);
  });
}

int shardgp_predict_latent(const shardgp_model* model, int target, std::int64_t rows, int columns,
                           const double* x, double* mean, double* variance) {
  return with_points(model, target, rows, columns, x, [&](const auto&... arguments) {
    const Prediction found = moments_of(arguments...);
    copy_out(found.latent_mean, mean);
    copy_out(found.latent_variance, variance);
  });
}

int shardgp_gradients(const shardgp_model* model, int target, std::int64_t rows, int columns,
                      const double* x, double* of_mean, double* of_variance) {
  return with_points(model, target, rows, columns, x, [&](const Model& own, const auto&... at) {
    const Gradients found = own.gradients(at...);
    copy_out(found.mean, of_mean);
    copy_out(found.variance, of_variance);
  });
}

int shardgp_probabilities(const shardgp_model* model, int target, std::int64_t rows, int columns,
                          const double* x, double* probabilities) {
  return with_points(model, target, rows, columns, x, [&](const Model& own, const auto&... at) {
    if (const Column& column = own.targets()[target]; column.levels.empty())
      fail(Fault::options, "{} holds numbers, and has no class probabilities", shown(column.name));
    copy_out(own.predict(at...).probabilities, probabilities);
  });
}

}  // extern "C"
}  // namespace shardgp
