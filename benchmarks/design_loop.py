"""A loop of Bayesian optimisation on one thread, in the environment of ShardGP or of BoTorch.

It takes the library's name, a problem's name and a JSON list of first designs. For each design, it
prints all points and the seconds of each suggestion with its refit.
"""

from __future__ import annotations

import json
import sys
import time
import warnings
from importlib import import_module

from design_problems import PROBLEMS

Rows = list[list[float]]


def with_shardgp(x: Rows, y: Rows, seed: int) -> list[float]:
    import shardgp

    model = shardgp.Regressor().fit(x, y)
    goal, *others = model.summary_["targets"]
    bounds = {f"x{k + 1}": (0, 1) for k in range(len(x[0]))}
    limits = [f"{name}<=0" for name in others]
    return list(model.suggest(1, bounds, minimize=goal, subject_to=limits, seed=seed)[0].tolist())


def with_botorch(points: Rows, values: Rows, seed: int) -> list[float]:
    import botorch
    import gpytorch
    import torch
    from botorch.acquisition import analytic

    torch.manual_seed(seed)
    x, y = (torch.tensor(rows, dtype=torch.float64) for rows in (points, values))
    model = botorch.models.SingleTaskGP(x, y)
    botorch.fit_gpytorch_mll(gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model))
    feasible = y[(y[:, 1:] <= 0).all(dim=1), 0]
    best = feasible.min() if len(feasible) else y[:, 0].max() + 3 * y[:, 0].std()
    limits = dict.fromkeys(range(1, y.shape[1]), (None, 0.0))
    acquisition = (
        analytic.LogConstrainedExpectedImprovement(model, best, 0, limits, maximize=False)
        if limits
        else analytic.LogExpectedImprovement(model, best, maximize=False)
    )
    bounds = torch.stack([torch.zeros_like(x[0]), torch.ones_like(x[0])])
    found, _ = botorch.optim.optimize_acqf(acquisition, bounds, 1, num_restarts=10, raw_samples=512)
    return list(found[0].tolist())


def main() -> None:
    warnings.simplefilter("ignore")
    library, problem, results = sys.argv[1], PROBLEMS[sys.argv[2]], []
    version = import_module(library).__version__
    suggestion = with_shardgp if library == "shardgp" else with_botorch
    for seed, points in enumerate(json.loads(sys.argv[3])):
        seconds = []
        while len(points) < problem.runs:
            values = [problem.function(point) for point in points]
            began = time.perf_counter()
            points.append(suggestion(points, values, 1000 * seed + len(points)))
            seconds.append(time.perf_counter() - began)
        results.append((points, seconds))
    print(json.dumps({"version": version, "results": results}))


if __name__ == "__main__":
    main()
