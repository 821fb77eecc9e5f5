#include "archives/format.hpp"
#include <cassert>
#include "core/triangle.hpp"

namespace shardgp {
namespace {

void add_weights_offsets_and_imputation(StateDict& entries) {
  if (!entries.has("intake/table_rows")) return;  // a series, or a checkpoint without a model
  entries.set("intake/date_format", std::string());
  entries.set("intake/imputes", Index{0});
  entries.set("intake/weight_column", std::string());
  entries.set("intake/mean_weight", 1.0);
  for (Index i = 0; entries.has(fmt::format("inputs/{}/column", i)); ++i) {
    entries.set(fmt::format("inputs/{}/marks_missing", i), Index{0});
    entries.set(fmt::format("inputs/{}/fill", i), 0.0);
  }
  add_to_each_target(entries, "target/offset_column", std::string());
}

// An earlier run had no search, no input transform and no priors, and is resumed without them.
void add_search_and_priors(StateDict& entries) {
  for (const char* name : {"features/origin", "features/knee", "features/resolution"})
    add_to_each_target(entries, name, Vector());
  if (!entries.has("settings/kernel")) return;  // a model, or the checkpoint of a series
  entries.set("settings/restarts", std::string("1"));
  entries.set("settings/input-transform", std::string("none"));
  entries.set("settings/priors", std::string("none"));
}

void add_neighbours_and_sphere(StateDict& entries) {
  add_to_each_target(entries, "design/neighbours", Index{0});
  for (const char* name : {"features/longitude", "features/latitude"})
    add_to_each_target(entries, name, Index{-1});
}

// Every target had a value in every row, and a model of its own.
void add_empty_cells_and_mixing(StateDict& entries) {
  add_to_each_target(entries, "design/latents", Index{0});
  if (entries.has("rows")) add_to_each_target(entries, "target/rows", entries.get<Index>("rows"));
}

void add_predictive_objective(StateDict& entries) {
  add_to_each_target(entries, "design/objective", std::string("elbo"));
  add_to_each_target(entries, "design/shares_covariance", Index{0});
}

// The precision of q, which natural gradients keep, was stored as a square matrix.
void pack_precisions(StateDict& entries) {
  StateDict upgraded;
  for (const auto& [name, value] : entries.values()) {
    if (name.find("/natural/") == std::string::npos || !name.ends_with("/precision")) {
      upgraded.set(name, *value);
      continue;
    }
    upgraded.set(name.substr(0, name.rfind('/')) + "/packed_precision",
                 Matrix(Triangle::of(entries.get<Matrix>(name)).values));
  }
  entries = std::move(upgraded);
}

void upgrade_to_version_2(StateDict& entries) {
  pack_precisions(entries);
  add_weights_offsets_and_imputation(entries);
  add_search_and_priors(entries);
  add_neighbours_and_sphere(entries);
  add_empty_cells_and_mixing(entries);
  add_predictive_objective(entries);
}

}  // namespace

// To add, rename or reinterpret an entry: append an upgrade here, raise `format_version`, and run
// tests/formats/make.sh. The code that loads a model then only ever sees the newest form.
const Format& current_format() {
  static const Format format{.upgrades = {upgrade_to_version_2}};
  assert(format.version() == format_version);
  return format;
}

void Format::upgrade(StateDict& entries, int from) const {
  assert(from >= 1 && from <= version());
  for (int old = from; old < version(); ++old) upgrades[old - 1](entries);
}

void add_to_each_target(StateDict& entries, const std::string& name,
                        const StateDict::Value& value) {
  for (Index i = 0; entries.has(fmt::format("targets/{}/design/method", i)); ++i)
    entries.set(fmt::format("targets/{}/{}", i, name), value);
}

}  // namespace shardgp
