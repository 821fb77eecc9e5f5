#include "kernels/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/name_patterns.hpp"
#include "kernels/composite.hpp"

namespace shardgp {
namespace {

struct Row {
  const char* name;
  const char* keys;
  KernelMaker* make;
};

constexpr auto table = std::to_array<Row>({
    {"rbf", "variance, lengthscale, ard, columns", make_rbf},
    {"matern12", "variance, lengthscale, ard, columns", make_matern12},
    {"matern32", "variance, lengthscale, ard, columns", make_matern32},
    {"matern52", "variance, lengthscale, ard, columns", make_matern52},
    {"rational-quadratic", "variance, lengthscale, alpha, ard, columns", make_rational_quadratic},
    {"rq", "variance, lengthscale, alpha, ard, columns", make_rational_quadratic},
    {"periodic", "variance, period, lengthscale, columns", make_periodic},
    {"cosine", "variance, period, columns", make_cosine},
    {"spectral-mixture", "components, variance, period, lengthscale, columns",
     make_spectral_mixture},
    {"linear", "variance, columns", make_linear},
    {"polynomial", "variance, degree, offset, columns", make_polynomial},
    {"constant", "variance, columns", make_constant},
    {"white", "variance, columns", make_white},
});

// Returns the features that `word` names, which may be a range or a pattern. The name of a column
// also selects its indicator features, which are called COLUMN=LEVEL.
std::vector<Index> features_called(const std::string& word, const Names& features) {
  const auto exact = find_name(features, word, true);
  const std::string prefix = folded(exact ? features[*exact] : word) + '=';
  std::vector<Index> found;
  for (std::size_t c = 0; c < features.size(); ++c) {
    const bool is_indicator = exact ? folded(features[c]) == prefix + "(missing)" ||
                                          folded(features[c]) == prefix + "(sphere)"
                                    : folded(features[c]).starts_with(prefix);
    if (c == exact || is_indicator) found.push_back(static_cast<Index>(c));
  }
  if (!found.empty()) return found;
  // For a range, each indicator has the name of its column.
  Names columns = features;
  for (std::string& name : columns) name = name.substr(0, name.find('='));
  std::vector<std::size_t> matched = match_names(columns, word);
  while (!matched.empty() && matched.back() + 1 < columns.size() &&
         columns[matched.back() + 1] == columns[matched.back()])
    matched.push_back(matched.back() + 1);
  return {matched.begin(), matched.end()};
}

std::vector<Index> chosen_columns(const Expression& call, const Names& features) {
  std::vector<Index> chosen;
  for (const std::string& word : call.words("columns")) {
    const std::vector<Index> found = features_called(word, features);
    if (found.empty()) {
      call.refuse(fmt::format("{} is not a feature{}; they are {}", shown(word),
                              did_you_mean(word, features), some_of(features)),
                  "columns");
    }
    if (std::ranges::count(chosen, found[0]) > 0)
      call.refuse(shown(word) + " is repeated", "columns");
    chosen.insert(chosen.end(), found.begin(), found.end());
  }
  return chosen;
}

// Records what the parameters that one kernel has just declared mean.
void assign_roles(std::span<Parameters::Entry> entries, const Row& row, const Expression& call,
                  const std::vector<Index>& features) {
  using enum Parameters::Role;
  for (Parameters::Entry& entry : entries) {
    const std::string key = entry.name.substr(entry.name.rfind('.') + 1);
    entry.is_given = call.has(key == "frequency" ? "period" : key);
    if (key == "variance") entry.role = variance;
    if (key == "frequency") entry.role = frequency;
    // The periodic kernel's lengthscale is a share of a cycle, not a distance.
    if (key == "lengthscale" && row.make != make_periodic) entry.role = lengthscale;
    if (key == "lengthscale" || key == "frequency") entry.features = features;
  }
}

class Builder {
 public:
  KernelPtr build(const Expression& node, const KernelContext& context, bool alone) {
    if (node.kind() == Expression::Kind::call) return leaf(node, context, alone);
    const bool sum = node.kind() == Expression::Kind::sum;
    std::vector<KernelPtr> parts;
    Names seen;
    for (const Expression& part : node.parts()) {
      KernelContext inner = context;
      if (sum) {
        inner.variance /= static_cast<double>(node.parts().size());
        // Identical terms with identical starting values would stay identical throughout training,
        // so each repeat starts with shorter lengthscales, and at the next peak of the periodogram.
        const Index repeat = std::ranges::count(seen, part.canonical());
        inner.reach *= std::pow(0.2, repeat);
        inner.repeat += repeat;
        seen.push_back(part.canonical());
      } else if (!parts.empty()) {
        inner.variance = inner.variance_unit = 1;  // the first factor carries the target's units
      }
      parts.push_back(build(part, inner, false));
    }
    return sum ? sum_of(std::move(parts)) : product_of(std::move(parts));
  }

 private:
  KernelPtr leaf(const Expression& call, KernelContext context, bool alone) {
    const Row& row = call.look_up(table);
    if (!alone) context.prefix += fmt::format(".{}.{}", ++leaves_, row.name);
    std::vector<Index> chosen(context.dims());
    std::iota(chosen.begin(), chosen.end(), 0);
    if (call.has("columns")) {
      chosen = chosen_columns(call, context.features);
      context.unit = context.unit(chosen).eval();
      context.spread = context.spread(chosen).eval();
      if (context.sample_x.size() > 0)
        context.sample_x = context.sample_x(chosen, Eigen::indexing::all).eval();
    }
    const std::size_t declared = context.parameters->entries().size();
    KernelPtr kernel = row.make(call, context);
    assign_roles(context.parameters->entries_from(declared), row, call, chosen);
    return call.has("columns") ? on_columns(std::move(kernel), chosen) : std::move(kernel);
  }

  int leaves_ = 0;
};

}  // namespace

KernelPtr make_kernel(const Expression& expression, const KernelContext& context) {
  return Builder().build(expression, context, true);
}

void check_kernel(const Expression& expression) {
  if (expression.kind() == Expression::Kind::call) std::ignore = expression.look_up(table);
  for (const Expression& part : expression.parts()) check_kernel(part);
}

Names kernel_names() {
  Names names;
  for (const Row& row : table) names.emplace_back(row.name);
  return names;
}

}  // namespace shardgp
