#include "core/parameters.hpp"

#include <algorithm>
#include <cmath>
#include "core/errors.hpp"

namespace shardgp {

Slice Parameters::add(Entry entry, const Vector& start) {
  entry.slice = {start_.size(), start.size()};
  start_.conservativeResize(start_.size() + start.size());
  entry.slice.of(start_) = start;
  return entries_.emplace_back(std::move(entry)).slice;
}

Slice Parameters::add_positive(std::string name, const Vector& start, Vector unit, double floor) {
  return add({std::move(name), {}, std::move(unit), {}, floor}, start);
}

Slice Parameters::add_positive(std::string name, double start, double unit, double floor) {
  return add_positive(std::move(name), Vector::Constant(1, start), Vector::Constant(1, unit),
                      floor);
}

Slice Parameters::add_free(std::string name, const Vector& start, Vector unit, Vector typical) {
  return add({std::move(name), {}, std::move(unit), std::move(typical), 0}, start);
}

void Parameters::constrain(const Vector& theta, Vector& values) const {
  values.resize(size());
  for (const Entry& e : entries_) {
    if (e.typical.size() == 0) {
      e.slice.of(values) = e.floor + e.slice.of(theta).array().exp();
    } else {
      e.slice.of(values) = e.slice.of(theta).cwiseProduct(e.typical);
    }
  }
  for (const auto& [a, b] : ties_) values[a] = values[b] = std::exp((theta[a] + theta[b]) / 2);
}

Vector Parameters::constrain(const Vector& theta) const {
  Vector values;
  constrain(theta, values);
  return values;
}

Vector Parameters::unconstrain(const Vector& values) const {
  constexpr double least = 1e-300;  // keeps θ finite for a value that has rounded to its floor
  Vector theta(size());
  for (const Entry& e : entries_) {
    if (e.typical.size() == 0) {
      e.slice.of(theta) = (e.slice.of(values).array() - e.floor).max(least).log();
    } else {
      e.slice.of(theta) = e.slice.of(values).cwiseQuotient(e.typical);
    }
  }
  return theta;
}

void Parameters::pull_back(const Vector& theta, Vector& gradient) const {
  std::vector<double> tied;
  for (const auto& [a, b] : ties_)
    tied.push_back((gradient[a] + gradient[b]) / 2 * std::exp((theta[a] + theta[b]) / 2));
  for (const Entry& e : entries_) {
    if (e.typical.size() == 0) {
      e.slice.of(gradient).array() *= e.slice.of(theta).array().exp();
    } else {
      e.slice.of(gradient).array() *= e.typical.array();
    }
  }
  for (std::size_t k = 0; k < ties_.size(); ++k)
    gradient[ties_[k].first] = gradient[ties_[k].second] = tied[k];
}

void Parameters::reconcile(Vector& theta, Slice slice, const Vector& implied, const Vector& saved,
                           const Vector& unit, const Vector& offset) const {
  constexpr double rounding = 1e-12;
  if (saved.size() != slice.size)
    fail(Fault::data, "the saved hyperparameters have the wrong size");
  const auto differs = (implied - saved).array().abs() > rounding * saved.array().abs();
  if (!differs.any()) return;
  Vector values = constrain(theta);
  slice.of(values) = (saved - offset).cwiseQuotient(unit);
  const Vector restored = unconstrain(values);
  slice.of(theta) = differs.select(slice.of(restored), slice.of(theta));
}

Vector Parameters::mask(const Names& fixed) const {
  Vector result = Vector::Ones(size());
  for (const Entry& e : entries_) {
    if (std::ranges::any_of(fixed, [&](const auto& group) { return e.name.starts_with(group); })) {
      e.slice.of(result).setZero();
    }
  }
  return result;
}

}  // namespace shardgp
