"""Fits GPBoost's Vecchia GP and predicts a test table. It prints the seconds and the RMSE.

gpboost_vecchia.py TRAIN TEST SETTINGS_AS_JSON
"""

from __future__ import annotations

import json
import sys
import time

import gpboost
import numpy as np


def main() -> None:
    training, test = (np.loadtxt(path, delimiter=",", skiprows=1) for path in sys.argv[1:3])
    settings = json.loads(sys.argv[3])
    x, y, x_test = training[:, :-1], training[:, -1], test[:, :-1]
    if settings["kernel"] == "matern_ard":
        x, x_test = (x - x.mean(0)) / x.std(0), (x_test - x.mean(0)) / x.std(0)

    def model(rows: slice | np.ndarray) -> gpboost.GPModel:
        return gpboost.GPModel(
            gp_coords=x[rows],
            cov_function=settings["kernel"],
            cov_fct_shape=0.5,
            gp_approx="vecchia",
            num_neighbors=settings["neighbours"],
            num_parallel_threads=1,
        )

    began = time.perf_counter()
    rows = np.random.default_rng(0).permutation(len(y))[: settings.get("rows")]
    fitted = model(rows)
    fitted.fit(y[rows] - y.mean(), params={"delta_rel_conv": settings["tolerance"]})
    parameters = np.ravel(fitted.get_cov_pars(format_pandas=False))
    whole = len(rows) == len(y)
    predictor = fitted if whole else model(slice(None))
    predictor.set_prediction_data(num_neighbors_pred=40)
    predicted = predictor.predict(
        y=None if whole else y - y.mean(),
        cov_pars=parameters,
        gp_coords_pred=x_test,
        predict_var=True,
    )
    seconds = time.perf_counter() - began
    rmse = np.sqrt(np.mean((predicted["mu"] + y.mean() - test[:, -1]) ** 2))
    print(json.dumps({"seconds": seconds, "rmse": rmse, "version": gpboost.__version__}))


if __name__ == "__main__":
    main()
