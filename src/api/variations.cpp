#include "api/variations.hpp"

#include "sources/cells.hpp"

namespace shardgp {

void apply_variations(const InputVariations& variations, bool are_bounds, InputSpace& space,
                      const Notify& warn) {
  const std::string place = are_bounds ? "the bounds" : "the inputs";
  for (const InputVariation& own : variations) {
    using Kind = Input::Kind;
    if (!space.has_model()) {
      const Kind kind = own.is_date ? Kind::date : Kind::number;
      space.add(place, {own.input, own.levels.empty() ? kind : Kind::category, own.levels});
    }
    const Index k = space.find(place, own.input);
    if (!own.levels.empty()) {
      space.set_levels(place, k, own.levels);
      continue;
    }
    if (are_bounds && known_distribution(place, own.distribution).ends_with("normal")) {
      fail(Fault::options, "the bounds: {} must be uniform or fixed, not {}", shown(own.input),
           own.distribution);
    }
    const double unit = space.inputs()[k].kind == Kind::date ? seconds_a_day : 1;
    space.set(place, k, own.distribution, own.a / unit, own.b / unit, warn);
  }
}

}  // namespace shardgp
