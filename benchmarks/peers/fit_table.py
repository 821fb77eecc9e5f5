"""Trains LightGBM or GPBoost on one table, and prints its test scores. No choice sees test rows.

fit_table.py lightgbm|gpboost TRAIN TEST
"""

from __future__ import annotations

import importlib
import json
import sys
import time
from typing import Any

import numpy as np

Array = Any


def with_lightgbm(library: Any, x: Array, y: Array, x_test: Array) -> tuple[Array, Array]:
    """A tenth of the rows choose the number of leaves and of trees, and give the error bar."""
    held = len(y) // 10
    fitting = library.Dataset(x[held:], y[held:])
    common = {"learning_rate": 0.05, "num_threads": 1, "verbose": -1, "seed": 0}
    trials = []
    for leaves in (7, 31, 127):
        settings = common | {"num_leaves": leaves}
        model = library.train(
            settings,
            fitting,
            10_000,
            [library.Dataset(x[:held], y[:held], reference=fitting)],
            callbacks=[library.early_stopping(100, verbose=False)],
        )
        trials.append((model.best_score["valid_0"]["l2"], model.best_iteration, settings))
    variance, trees, settings = min(trials, key=lambda trial: trial[:2])
    return library.train(settings, library.Dataset(x, y), trees).predict(x_test), variance


def with_gpboost(library: Any, x: Array, y: Array, x_test: Array) -> tuple[Array, Array]:
    """The likelihood of 2,000 rows chooses the smoothness, and up to 20,000 refine the fit."""

    def model(rows: int, smoothness: float) -> Any:
        return library.GPModel(
            gp_coords=x[:rows],
            cov_function="matern_ard",
            cov_fct_shape=smoothness,
            gp_approx="vecchia",
            num_parallel_threads=1,
        )

    def fit(rows: int, smoothness: float, **start: Array) -> tuple[float, float, Array]:
        fitted = model(rows, smoothness)
        fitted.fit(y[:rows], params={"delta_rel_conv": 1e-5, **start})
        parameters = np.ravel(fitted.get_cov_pars(format_pandas=False))
        return fitted.get_current_neg_log_likelihood(), smoothness, parameters

    _, smoothness, parameters = min(fit(2000, shape) for shape in (0.5, 1.5, 2.5))
    if len(y) > 2000:
        parameters = fit(20_000, smoothness, init_cov_pars=parameters)[2]
    predicted = model(len(y), smoothness).predict(
        y=y, cov_pars=parameters, gp_coords_pred=x_test, predict_var=True
    )
    return predicted["mu"], predicted["var"]


def main() -> None:
    library = importlib.import_module(sys.argv[1])
    training, test = (np.loadtxt(path, delimiter=",", skiprows=1) for path in sys.argv[2:4])
    training = np.random.default_rng(0).permutation(training)
    centre, spread, varies = training.mean(0), training.std(0), np.ptp(training, axis=0) > 0
    scaled, scaled_test = (
        (cells - centre)[:, varies] / spread[varies] for cells in (training, test)
    )
    began = time.process_time()
    fit = {"lightgbm": with_lightgbm, "gpboost": with_gpboost}[sys.argv[1]]
    mean, variance = fit(library, scaled[:, :-1], scaled[:, -1], scaled_test[:, :-1])
    seconds = time.process_time() - began
    errors, variance = (mean - scaled_test[:, -1]) * spread[-1], variance * spread[-1] ** 2
    scores = {
        "rmse": np.sqrt(np.mean(errors**2)),
        "nlpd": np.mean(np.log(2 * np.pi * variance) + errors**2 / variance) / 2,
        "coverage95": np.mean(errors**2 <= 1.959964**2 * variance),
    }
    print(json.dumps({"version": library.__version__, **scores, "seconds": seconds}))


if __name__ == "__main__":
    main()
