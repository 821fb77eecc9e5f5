#pragma once

#include "core/expression.hpp"
#include "core/parameters.hpp"
#include "likelihoods/likelihood.hpp"

namespace shardgp {

/// The values that a target may take.
enum class Support { real, positive, count, unit_interval, two_classes, classes };

inline bool is_categorical(Support support) { return support >= Support::two_classes; }

/// How the Gaussian likelihood's term in the objective treats d, the prior variance that the
/// inducing points leave unexplained. See `Gaussian` for the formulae.
struct Approximation {
  enum class Penalty { trace, tight, none, power_ep };
  Penalty penalty = Penalty::trace;
  double alpha = 0;  ///< the fraction of d added to the noise variance; above 0 only for Power EP
};

/// What a likelihood needs in order to declare its parameters.
struct LikelihoodContext {
  Parameters* parameters = nullptr;
  double unit = 1;      ///< the target's data units per model unit
  double variance = 1;  ///< the target's variance, in model units
  Index classes = 0;
  Approximation approximation;
};

using LikelihoodMaker = LikelihoodPtr(const Expression& call, const LikelihoodContext& context);

struct LikelihoodKind {
  const char* name;
  const char* keys;
  Support support;
  LikelihoodMaker* make;
};

/// Returns the kind of likelihood that `call` names. Throws if the name or an argument is unknown.
const LikelihoodKind& likelihood_kind(const Expression& call);

Names likelihood_names();

/// The column that `gaussian(noise-sd=…)` or `gaussian(noise-variance=…)` names.
struct NoiseColumn {
  std::string name;  ///< empty if there is none
  bool holds_sd = false;
};
NoiseColumn noise_column(const Expression& call);

// These are the factory functions that the table in catalogue.cpp refers to.
LikelihoodMaker make_gaussian, make_heteroscedastic, make_student_t, make_bernoulli, make_softmax,
    make_poisson, make_negative_binomial, make_gamma, make_beta;

}  // namespace shardgp
