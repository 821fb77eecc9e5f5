"""Infers a simulator's inputs from one measurement of its outputs.

The posterior is the prior times the likelihood of the measurement. That likelihood's variance is
the instrument's plus the surrogate's, so no inputs are ruled out where the surrogate is unsure.
"""

import numpy as np
from numpy.typing import NDArray

import shardgp


def simulate(x: NDArray[np.float64]) -> NDArray[np.float64]:
    """The range and the height of a throw, from its speed and its angle."""
    speed, angle = x.T
    reach = speed**2 / 9.81
    return np.column_stack([reach * np.sin(2 * angle), reach * np.sin(angle) ** 2 / 2])


bounds = {"speed": (5, 15), "angle": (0.2, 1.3)}
runs = np.asarray(shardgp.suggest(40, bounds))
model = shardgp.Regressor().fit(runs, simulate(runs))

measured, instrument_sd = np.array([9.5, 1.62]), 0.05  # from a speed of 10 and an angle of 0.6
lower, upper = np.transpose(list(bounds.values()))
prior = np.random.default_rng(0).uniform(lower, upper, (200_000, 2))
mean, sd = model.predict(prior, return_std=True, latent=True)
variance = sd**2 + instrument_sd**2
log_weights = -0.5 * ((measured - mean) ** 2 / variance + np.log(variance)).sum(axis=1)
weights = np.exp(log_weights - log_weights.max())

for name, values in zip(bounds, prior.T, strict=True):
    centre = np.average(values, weights=weights)
    spread = np.sqrt(np.average((values - centre) ** 2, weights=weights))
    print(f"{name} {centre:.3f}, standard deviation {spread:.3f}")
