#include "methods/candidates.hpp"

#include "methods/catalogue.hpp"
#include "methods/choice.hpp"

namespace shardgp {
namespace {

constexpr Index first_batches = 250;
constexpr Index fewest_rows_for_depth = 500;
constexpr Index fewest_rows_for_neighbours = 1000;

class CandidateList {
 public:
  CandidateList(const OptionMap& given, Index rows)
      : given_(given),
        rows_(rows),
        likelihood_(given.contains("likelihood")
                        ? Expression::parse("--likelihood", given.at("likelihood")).name()
                        : "gaussian") {}

  std::vector<Candidate> make() {
    const bool is_small = rows_ <= auto_exact_rows;
    const bool is_gaussian = likelihood_ == "gaussian";
    const bool has_neighbours = is_gaussian && rows_ >= fewest_rows_for_neighbours;
    const OptionMap log = {{"transform", "log"}};
    add("auto", "auto", {});
    if (has_neighbours) add_neighbours();
    if (is_gaussian && !is_small) add("deep-predictive", "deep", {{"objective", "predictive"}});
    if (rows_ >= fewest_rows_for_depth) add("deep", "deep", {});
    add("rbf", "auto", {{"kernel", "rbf"}});
    if (is_small || !is_gaussian) add("matern32", "auto", {{"kernel", "matern32"}});
    if (is_small) add("matern12", "auto", {{"kernel", "matern12"}});
    if (!is_gaussian) return list_;
    add("log", "auto", log);
    if (has_neighbours) add("neighbours-log", "neighbours", log, "log");
    if (!is_small) add("predictive", "svgp", {{"objective", "predictive"}});
    for (const char* likelihood : {"student-t", "heteroscedastic", "negative-binomial"})
      add(likelihood, "svgp", {{"likelihood", likelihood}});
    return list_;
  }

 private:
  // The method's own choice of a kernel also weighs gaps, which held-out rows may not have. A
  // smooth kernel needs more neighbours, since the nearest rows do not screen off those behind
  // them.
  void add_neighbours() {
    add("neighbours", "neighbours", {});
    add("neighbours-rough", "neighbours", {{"kernel", "matern12"}}, "neighbours");
    add("neighbours-smooth", "neighbours", {{"kernel", "matern52"}, {"neighbours", "100"}},
        "neighbours");
  }

  // Correlated targets are scored by their latent GPs, which compare only on the same scale.
  [[nodiscard]] bool is_open(const std::string& option) const {
    const auto is_set = [&](const std::string& name, const char* unless) {
      return given_.contains(name) && lowercase(given_.at(name)) != unless;
    };
    if (option == "transform" && is_set("likelihood", "gaussian")) return false;
    if (option == "transform" || option == "likelihood")
      return !given_.contains(option) && !is_set("outputs", "independent");
    return !is_set(option, "auto");
  }

  // A step of L-BFGS over all rows takes as long as many batches, and gains as much.
  [[nodiscard]] Index first_steps(const std::string& method) const {
    if (method == "neighbours") return 0;
    if (method != "auto" || likelihood_ != "gaussian" || rows_ > auto_collapsed_rows ||
        (given_.contains("batch-size") && parse_integer(given_.at("batch-size"))))
      return first_batches;
    return rows_ <= auto_exact_rows / 2 ? 0 : first_batches / 16;
  }

  void add(const std::string& name, const std::string& method, OptionMap options,
           const std::string& builds_on = "") {
    for (const auto& [option, value] : options) {
      if (!is_open(option)) return;
    }
    const bool may_overfit = options.contains("objective");
    options["method"] = method;
    list_.push_back({name, options, first_steps(method), method == "deep" || list_.empty(),
                     may_overfit, builds_on});
  }

  const OptionMap& given_;
  Index rows_;
  std::string likelihood_;
  std::vector<Candidate> list_;
};

}  // namespace

std::vector<Candidate> candidates_for(const OptionMap& given, Index rows) {
  return CandidateList(given, rows).make();
}

void require_use_of_own_options(const OptionMap& given, const std::vector<Candidate>& candidates) {
  for (const Method* method : all_methods()) {
    const bool is_tried = std::ranges::any_of(candidates, [&](const Candidate& own) {
      return own.options.at("method") == method->traits.name;
    });
    for (const Option& option : method->own_options()) {
      if (!is_tried && given.contains(option.name) && given.at(option.name) != option.fallback)
        fail(Fault::options,
             "--{} is for {}, which --method best does not try on this table; leave it out",
             option.name, method->traits.name);
    }
  }
}

OptionMap without_other_methods_options(OptionMap given) {
  for (const Method* other : all_methods()) {
    if (other->traits.name == given.at("method")) continue;
    for (const Option& option : other->own_options()) given.erase(option.name);
  }
  return given;
}

}  // namespace shardgp
