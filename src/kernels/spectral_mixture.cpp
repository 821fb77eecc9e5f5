#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/catalogue.hpp"
#include "kernels/composite.hpp"
#include "kernels/periodogram.hpp"

namespace shardgp {

// k = Σ_q variance_q · exp(−r_q²/2) · cos(2π f_qᵀ(z − x)), after Wilson and Adams (2013). Each
// argument is one number, or one per component.
KernelPtr make_spectral_mixture(const Expression& call, const KernelContext& context) {
  constexpr int most_components = 64;
  const auto listed = std::max({call.words("variance").size(), call.words("period").size(),
                                call.words("lengthscale").size()});
  const int count =
      call.count("components", most_components)
          .value_or(listed > 1 ? std::min<int>(most_components, static_cast<int>(listed)) : 4);
  const auto given = [&](const std::string& key, int q) -> std::optional<double> {
    const std::vector<double> all = call.positives(key);
    if (all.empty()) return std::nullopt;
    if (all.size() > 1 && std::ssize(all) != count) {
      call.refuse(fmt::format("{} has {} values for {} components", key, all.size(), count), key);
    }
    return all[q % all.size()];
  };

  const Matrix strongest = strongest_frequencies(context, count);
  std::vector<KernelPtr> components;
  for (int q = 0; q < count; ++q) {
    KernelContext own = context;
    own.prefix += fmt::format(".{}", q + 1);
    Vector lengthscale = context.reach * std::sqrt(context.dims()) * context.spread;
    Vector frequency = strongest.row(q);
    if (const auto length = given("lengthscale", q)) lengthscale = *length / context.unit.array();
    if (const auto period = given("period", q)) frequency = context.unit / *period;
    const double variance =
        given("variance", q).value_or(context.variance * context.variance_unit / count);

    Parameters& parameters = *context.parameters;
    const Slice weight = parameters.add_positive(
        own.prefix + ".variance", variance / context.variance_unit, context.variance_unit);
    std::vector<KernelPtr> factors;
    factors.push_back(rbf_with(
        weight, parameters.add_positive(own.prefix + ".lengthscale", lengthscale, context.unit)));
    factors.push_back(cosine_with({}, add_frequency(own, frequency)));
    components.push_back(product_of(std::move(factors)));
  }
  return sum_of(std::move(components));
}

}  // namespace shardgp
