"""Writes gpflow_svgp.json: GPflow's SVGP objective, gradients and predictions for each kernel.

Usage: pip install gpflow 'tensorflow==2.19.*' 'tf-keras==2.19.*' 'setuptools<80'
       python make_gpflow_reference.py
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import gpflow
import numpy as np
import tensorflow as tf

BATCH, ROWS, INDUCING, FEATURES, NEW_ROWS = 23, 100, 7, 3, 5


class DirectMatern12(gpflow.kernels.Matern12):
    """GPflow expands the squared distance, which loses half the digits of r near 0."""

    def scaled_squared_euclid_dist(self, a: Any, b: Any = None) -> Any:
        b = a if b is None else b
        return tf.reduce_sum(tf.square(self.scale(a)[:, None] - self.scale(b)[None]), axis=-1)


KERNELS = {
    "rbf": gpflow.kernels.SquaredExponential,
    "matern12": DirectMatern12,
    "matern32": gpflow.kernels.Matern32,
    "matern52": gpflow.kernels.Matern52,
}


def case(name: str, rng: np.random.Generator) -> dict[str, Any]:
    x = rng.normal(size=(BATCH, FEATURES))
    y = np.sin(x.sum(axis=1, keepdims=True)) + 0.3 * rng.normal(size=(BATCH, 1))
    x_new = rng.normal(size=(NEW_ROWS, FEATURES))
    z = rng.normal(size=(INDUCING, FEATURES))
    z[0] = x[0]  # a distance of exactly 0
    root = np.tril(0.2 * rng.normal(size=(INDUCING, INDUCING)), -1)
    root += np.diag(rng.uniform(0.4, 1.2, INDUCING))

    # Without transforms, the gradients are by the values themselves.
    plain = gpflow.Parameter
    kernel, likelihood = KERNELS[name](), gpflow.likelihoods.Gaussian()
    kernel.variance = plain(rng.uniform(0.5, 2))
    kernel.lengthscales = plain(rng.uniform(0.7, 2, FEATURES))
    likelihood.variance = plain(rng.uniform(0.1, 0.4))
    mean = gpflow.mean_functions.Linear(0.3 * rng.normal(size=(FEATURES, 1)), rng.normal(size=1))
    model = gpflow.models.SVGP(kernel, likelihood, z, mean_function=mean, num_data=ROWS)
    model.q_mu, model.q_sqrt = plain(rng.normal(size=(INDUCING, 1))), plain(root[None])
    parameters = {
        "kernel.variance": kernel.variance,
        "kernel.lengthscale": kernel.lengthscales,
        "likelihood.variance": likelihood.variance,
        "mean.constant": mean.b,
        "mean.slope": mean.A,
        "inducing": model.inducing_variable.Z,
        "q_mean": model.q_mu,
        "q_root": model.q_sqrt,
    }
    with tf.GradientTape() as tape:
        objective = model.elbo((x, y))
    gradients = tape.gradient(
        objective, {k: p.unconstrained_variable for k, p in parameters.items()}
    )

    def flat(array: Any) -> list[float]:
        return [float(value) for value in np.asarray(array).ravel(order="F")]

    latent_mean, latent_variance = model.predict_f(x_new)
    return {
        "kernel": name,
        "weight": ROWS / BATCH,
        "jitter": gpflow.default_jitter(),
        "x": flat(x),
        "y": flat(y),
        "x_new": flat(x_new),
        "values": {key: flat(p.numpy()) for key, p in parameters.items()},
        "objective": float(objective),
        "gradients": {key: flat(gradient) for key, gradient in gradients.items()},
        "latent_mean": flat(latent_mean),
        "latent_variance": flat(latent_variance),
        "variance": flat(model.predict_y(x_new)[1]),
    }


def main() -> None:
    rng = np.random.default_rng(0)
    cases = ",\n".join(json.dumps(case(name, rng)) for name in KERNELS)
    head = f'"gpflow": "{gpflow.__version__}", "order": "column-major"'
    Path(__file__).with_name("gpflow_svgp.json").write_text(f'{{{head}, "cases": [\n{cases}\n]}}\n')


if __name__ == "__main__":
    main()
