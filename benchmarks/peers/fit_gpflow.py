"""Trains GPflow on one table until it converges or its time is up, and prints its test scores.

The argument is a JSON object, which gpflow_results.py makes. No choice sees the test rows.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import gpflow
import numpy as np
import tensorflow as tf
from serve import Problem
from sklearn.cluster import KMeans
from with_gpflow import Stepper, kernel

BATCH = 1024
SCORE_EVERY = 100
WINDOW = 1000  # steps over which the ELBO is averaged
LEAST_GAIN = 1e-3  # of the ELBO a row, from one window to the next
CUTS = 2  # how often the step sizes are divided by three before a plateau ends the run

Score = Callable[[], dict[str, float]]


def by_minibatches(p: Problem, model: Any, score: Score) -> dict[str, Any]:
    stepper = Stepper(p, model, natural=p.case["optimiser"] == "natural")
    losses: list[float] = []
    curve, seconds, best, plateaus = [], 0.0, np.inf, 0
    while plateaus <= CUTS and seconds < p.case["most_seconds"]:
        began = time.process_time()
        try:
            losses += [float(stepper()) / len(p.x) for _ in range(SCORE_EVERY)]
        except tf.errors.InvalidArgumentError:  # A natural step has made q improper.
            losses.append(np.nan)
        seconds += time.process_time() - began
        if not np.isfinite(losses[-1]):
            return {"ending": "diverged", "steps": len(losses)}
        curve.append(round(score()["nlpd"], 4))
        if len(losses) % WINDOW == 0:
            loss = float(np.mean(losses[-WINDOW:]))
            if loss > best - LEAST_GAIN:
                plateaus += 1
                stepper.scale /= 3
            best = min(best, loss)
    ending = "converged" if plateaus > CUTS else "time"
    return {"ending": ending, "steps": len(losses), **score(), "nlpd_every_100_steps": curve}


def by_lbfgs(p: Problem, model: Any, score: Score) -> dict[str, Any]:
    deadline = time.process_time() + p.case["most_seconds"]

    def watch(_: Any) -> None:
        if time.process_time() > deadline:
            raise StopIteration

    limits = {"maxiter": 10**6, "maxfun": 10**6}
    result = gpflow.optimizers.Scipy().minimize(
        model.training_loss, model.trainable_variables, options=limits, callback=watch
    )
    ending = "time" if time.process_time() > deadline else "converged"
    return {"ending": ending, "steps": int(result.nit), **score()}


def make_model(p: Problem) -> Any:
    if p.case["optimiser"] == "lbfgs":
        return gpflow.models.SGPR((p.x, p.y), kernel(p), p.z, noise_variance=0.1)
    latents = int(p.y.max()) + 1 if p.likelihood == "softmax" else 1
    likelihood = {
        "gaussian": lambda: gpflow.likelihoods.Gaussian(0.1),
        "bernoulli": gpflow.likelihoods.Bernoulli,
        "poisson": gpflow.likelihoods.Poisson,
        "softmax": lambda: gpflow.likelihoods.Softmax(latents),
    }[p.likelihood]()
    mean = gpflow.functions.Constant(np.log(p.y.mean())) if p.likelihood == "poisson" else None
    return gpflow.models.SVGP(
        kernel(p), likelihood, p.z, mean_function=mean, num_latent_gps=latents, num_data=len(p.x)
    )


def fit(case: dict[str, Any]) -> dict[str, Any]:
    tf.random.set_seed(0)
    train, test = (np.loadtxt(case[key], delimiter=",", skiprows=1) for key in ("train", "test"))
    inputs, target = slice(train.shape[1] - case["targets"]), [case["target"] - case["targets"]]
    spreads = np.where(np.ptp(train, axis=0) > 0, train.std(0), 1)
    x, x_test = (((cells - train.mean(0)) / spreads)[:, inputs] for cells in (train, test))
    y, y_test, unit = train[:, target], test[:, target], 1.0
    has_classes = case["likelihood"] in ("bernoulli", "softmax")
    if has_classes:
        kind = int if case["likelihood"] == "softmax" else float
        y, y_test = (np.searchsorted(np.unique(y), labels).astype(kind) for labels in (y, y_test))
    elif case["likelihood"] == "gaussian":
        centre, unit = y.mean(), float(y.std())
        y, y_test = (y - centre) / unit, (y_test - centre) / unit
    some = np.random.default_rng(0).permutation(x)[:20_000]
    z = KMeans(case["m"], n_init=1, random_state=0).fit(some).cluster_centers_
    p = Problem(x, y, z, BATCH, "rbf", case["likelihood"], "graph", case)
    model = make_model(p)

    @tf.function
    def predict() -> Any:
        return model.predict_y(x_test)[0], model.predict_log_density((x_test, y_test))

    def score() -> dict[str, float]:
        mean, density = (tensor.numpy() for tensor in predict())
        nlpd = float(np.log(unit) - density.mean())
        if not has_classes:
            return {"rmse": unit * float(np.sqrt(np.mean((mean - y_test) ** 2))), "nlpd": nlpd}
        labels = mean.argmax(1) if mean.shape[1] > 1 else mean[:, 0] > 0.5
        return {"accuracy": float(np.mean(labels == y_test[:, 0])), "nlpd": nlpd}

    result = (by_lbfgs if case["optimiser"] == "lbfgs" else by_minibatches)(p, model, score)
    return {"gpflow": gpflow.__version__, "tensorflow": tf.__version__, **result}


if __name__ == "__main__":
    print(json.dumps(fit(json.loads(sys.argv[1]))))
