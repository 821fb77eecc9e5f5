"""GPJax's side of the speed benchmark. All of it runs under jit."""

from __future__ import annotations

from typing import Any

import equinox as eqx
import gpjax as gpx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from gpjax import variational_families as families
from serve import PREDICTION_CHUNK, Call, Problem, serve


def model(p: Problem, family: Any = families.WhitenedVariationalGaussian) -> Any:
    kind = gpx.kernels.RBF if p.kernel == "rbf" else gpx.kernels.Matern52
    kernel = kind(lengthscale=jnp.full(p.x.shape[1], p.x.shape[1] ** 0.5 / 2))
    prior = gpx.gps.Prior(mean_function=gpx.mean_functions.Constant(), kernel=kernel)
    noise = gpx.likelihoods.Gaussian if p.likelihood == "gaussian" else gpx.likelihoods.Bernoulli
    return family(prior * noise(), jnp.asarray(p.z))


def step(p: Problem) -> Call:
    q, optimiser, rng = model(p), optax.adam(0.01), np.random.default_rng(0)
    state = [q, optimiser.init(eqx.filter(q, eqx.is_array))]

    @eqx.filter_jit
    def update(q: Any, moments: Any, x: Any, y: Any) -> Any:
        batch = gpx.Dataset(x, y, n_total=len(p.x))
        gradient = eqx.filter_grad(lambda q: -gpx.objectives.elbo(q, batch))(q)
        change, moments = optimiser.update(gradient, moments)
        return eqx.apply_updates(q, change), moments

    def call() -> None:
        rows = p.draw(rng)
        state[:] = jax.block_until_ready(update(*state, p.x[rows], p.y[rows]))

    call()  # the first update changes the types of some arrays, so the second compiles again
    return call


def collapsed(p: Problem) -> Call:
    q = model(p, families.CollapsedVariationalGaussian)
    data = gpx.Dataset(jnp.asarray(p.x), jnp.asarray(p.y))
    evaluate = eqx.filter_jit(eqx.filter_value_and_grad(gpx.objectives.collapsed_elbo))
    return lambda: jax.block_until_ready(evaluate(q, data))


def predict(p: Problem) -> Call:
    posterior, x = model(p).condition(None), jnp.asarray(p.x[:PREDICTION_CHUNK])

    @eqx.filter_jit
    def moments(posterior: Any, x: Any) -> Any:
        f = posterior(x, covariance="diagonal")
        return f.mean, f.variance

    return lambda: jax.block_until_ready(moments(posterior, x))


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    serve(gpx.__version__, {"step": step, "collapsed": collapsed, "predict": predict})
