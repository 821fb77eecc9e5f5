"""GPflow's side of the speed benchmark. Its variants are `graph` and `xla`."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any

import gpflow
import numpy as np
import tensorflow as tf
import tf_keras
from serve import PREDICTION_CHUNK, Call, Problem, load, serve
from sklearn.cluster import KMeans


def kernel(p: Problem) -> Any:
    kind = gpflow.kernels.SquaredExponential if p.kernel == "rbf" else gpflow.kernels.Matern52
    return kind(lengthscales=np.full(p.x.shape[1], p.x.shape[1] ** 0.5))


def svgp(p: Problem) -> Any:
    gaussian = p.likelihood == "gaussian"
    noise = gpflow.likelihoods.Gaussian(0.1) if gaussian else gpflow.likelihoods.Bernoulli()
    return gpflow.models.SVGP(kernel(p), noise, p.z, num_data=len(p.x))


def step(p: Problem, model: Any = None) -> Call:
    model, rng = model or svgp(p), np.random.default_rng(0)
    optimiser = tf_keras.optimizers.legacy.Adam(0.01)

    @tf.function(jit_compile=p.variant == "xla")
    def update(x: Any, y: Any) -> None:
        optimiser.minimize(lambda: model.training_loss((x, y)), model.trainable_variables)

    def call() -> None:
        rows = p.draw(rng)
        update(p.x[rows], p.y[rows])

    return call


def collapsed(p: Problem) -> Call:
    model = gpflow.models.SGPR((p.x, p.y), kernel(p), p.z, noise_variance=0.1)

    @tf.function(jit_compile=p.variant == "xla")
    def evaluate() -> Any:
        with tf.GradientTape() as tape:
            loss = model.training_loss()
        return loss, tape.gradient(loss, model.trainable_variables)

    return lambda: evaluate()[0].numpy()


def predict(p: Problem) -> Call:
    compiled = tf.function(svgp(p).posterior().predict_f, jit_compile=p.variant == "xla")
    x = tf.constant(p.x[:PREDICTION_CHUNK])
    return lambda: compiled(x)[1].numpy()


def race(request: dict[str, Any]) -> list[tuple[float, float]]:
    """Test NLPD against training time, until it reaches the goal. Only steps are timed."""
    case = request["case"]
    p = load(case, request["variant"])
    train, test = (np.loadtxt(case[key], delimiter=",", skiprows=1) for key in ("table", "test"))
    test = (test - train.mean(0)) / train.std(0)
    some = np.random.default_rng(0).permutation(p.x)[:20_000]
    model = svgp(
        replace(p, z=KMeans(len(p.z), n_init=1, random_state=0).fit(some).cluster_centers_)
    )
    call, seconds, curve = step(p, model), 0.0, []
    call()
    for _ in range(case["most_steps"] // 100):
        began = time.perf_counter()
        for _ in range(100):
            call()
        seconds += time.perf_counter() - began
        density = model.predict_log_density((test[:, :-1], test[:, -1:]))
        curve.append((seconds, float(np.log(train[:, -1].std()) - np.mean(density))))
        if curve[-1][1] <= case["goal"]:
            break
    return curve


if __name__ == "__main__":
    serve(
        gpflow.__version__,
        {"step": step, "collapsed": collapsed, "predict": predict},
        {"race": race},
    )
