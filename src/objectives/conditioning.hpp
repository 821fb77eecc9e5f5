#pragma once

#include "model/fitted_gp.hpp"
#include "objectives/objective.hpp"

/// Conditioning a trained GP with Gaussian noise on further rows, without the earlier ones. Each
/// function returns how much the rows add to the objective, in the model's units.
namespace shardgp {

/// Conditions q on `rows`, of which `elbo` is the objective. With p and G summed over those rows at
/// the present q, the precision of q becomes Λ − 2G. That is done without forming Λ:
///
///     M Mᵀ = I − 2 T G Tᵀ       T′ = M⁻¹T       μ′ = μ + T′ᵀT′ p.
///
/// Collective.
double condition_q(Objective& elbo, Rows& rows, ModelState& state, const Context& context);

/// Conditions an exact GP on the rows of `added`. `state` is that of the `earlier` GP, but for θ,
/// whose inducing inputs end with those rows. Collective.
double condition_exact(const FittedGp& earlier, const Gp& gp, const Tile& added, ModelState& state,
                       const Context& context);

/// Returns q for `m` inducing points of each latent function. The first ones are those that `q`
/// covers, and the others get the prior.
WhitenedGaussian with_prior_for_more(const WhitenedGaussian& q, Index latents, Index m);

}  // namespace shardgp
