"""Whether the defaults find the fit, on generated problems and on noise-free simulators."""

from __future__ import annotations

import csv
import os
import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product, repeat
from pathlib import Path
from statistics import mean, median

from harness import ONE_CORE, PROGRAM, Words, generate, output, publish, table, train
from problems import FAMILIES, Problem, write_tables

# The defaults were developed on the seeds below 3000.
SEEDS = range(3000, 3020)
CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Outcome:
    family: str
    seed: int
    rows: int
    inputs: int
    noise: float
    error: float  # the default's RMSE, as a share of the function's standard deviation
    informed_error: float
    is_warned: bool
    seconds: float

    @property
    def is_found(self) -> bool:
        return self.error <= max(1.5 * self.informed_error, 0.01)


def informed_options(problem: Problem, spread: float) -> Words:
    """Starts from the generator's lengthscales and noise, on the inputs that matter."""
    inputs = sorted(problem.lengthscales)
    lengthscales = [problem.lengthscales[k] for k in inputs]
    return [
        *("--features", ",".join(f"x{k + 1}" for k in inputs)),
        *("--kernel", f"matern52(lengthscale={lengthscales})"),
        *("--likelihood", f"gaussian(variance={(max(problem.noise, 0.001) * spread) ** 2})"),
        *("--restarts", 1),
    ]


def solve(family: int, seed: int, parent: Path) -> Outcome:
    name = FAMILIES[family].__name__
    rng = random.Random(f"{name} {seed}")
    problem = FAMILIES[family](rng)
    with tempfile.TemporaryDirectory(dir=parent) as path:
        folder = Path(path)
        spread = write_tables(problem, rng, folder)
        default = train(folder / "default", folder / "train.csv", [])
        options = [*informed_options(problem, spread), "--method", default.summary["method"]]
        informed = train(folder / "informed", folder / "plain_train.csv", options)
        outcome = Outcome(
            name,
            seed,
            problem.rows,
            problem.inputs,
            problem.noise,
            default.evaluate(folder / "test.csv")["y"]["rmse"] / spread,
            informed.evaluate(folder / "plain_test.csv")["y"]["rmse"] / spread,
            bool(default.summary["targets"]["y"]["warnings"]),
            default.wall_seconds,
        )
    print(outcome, "" if outcome.is_found else "MISSED", flush=True)
    return outcome


def family_row(name: str, outcomes: list[Outcome]) -> Words:
    rows, inputs = [one.rows for one in outcomes], [one.inputs for one in outcomes]
    return [
        name.replace("_", " "),
        f"{min(rows)} to {max(rows):,}",
        f"{min(inputs)} to {max(inputs)}" if max(inputs) > 1 else 1,
        f"{sum(one.is_found for one in outcomes)} of {len(outcomes)}",
        f"{median(one.error / one.informed_error for one in outcomes):.2f}",
        sum(not one.is_found and not one.is_warned for one in outcomes),
        sum(one.is_found and one.is_warned for one in outcomes),
    ]


def generated(folder: Path) -> None:
    families, seeds = zip(*product(range(len(FAMILIES)), SEEDS), strict=True)
    with ProcessPoolExecutor(CORES) as pool:
        outcomes = list(pool.map(solve, families, seeds, repeat(folder)))
    rows = [
        family_row(family.__name__, [one for one in outcomes if one.family == family.__name__])
        for family in FAMILIES
    ]
    header = [
        "family",
        "rows",
        "inputs",
        "found",
        "median ratio of RMSE",
        "missed without a warning",
        "found, with a warning",
    ]
    publish("defaults.md", "generated", table(header, [*rows, family_row("**all**", outcomes)]))


def simulate(problem: str, rows: int, seed: int, parent: Path) -> tuple[float, float, int]:
    """Returns the coverage, the NLPD, and the number of latent variances that are not positive."""
    with tempfile.TemporaryDirectory(dir=parent) as path:
        folder = Path(path)
        data = generate(folder, "train.csv", problem, rows, "--noise", 0, "--seed", seed)
        test = generate(folder, "test.csv", problem, 1000, "--noise", 0, "--seed", 100 + seed)
        run = train(folder / "run", data, [])
        (scores,) = run.evaluate(test).values()
        predicted = folder / "predicted.csv"
        output(
            [PROGRAM, "predict", "--model", run.folder, "--data", data, test, "--out", predicted]
        )
        with predicted.open() as file:
            zeros = sum(float(row["latent_variance"]) <= 0 for row in csv.DictReader(file))
    return scores["coverage95"], scores["nlpd"], zeros


def noise_free(folder: Path) -> None:
    rows: list[Words] = []
    with ProcessPoolExecutor(CORES) as pool:
        for problem, count in product(["friedman", "borehole", "ishigami"], [100, 400, 1000]):
            runs = pool.map(simulate, repeat(problem), repeat(count), range(10), repeat(folder))
            coverage, nlpd, zeros = zip(*runs, strict=True)
            shares = [f"{value:.1%}" for value in (mean(coverage), min(coverage))]
            rows.append([problem, count, *shares, f"{mean(nlpd):.2f}", sum(zeros)])
    header = ["problem", "rows", "mean coverage", "lowest", "mean NLPD", "variances of 0"]
    publish("defaults.md", "noise-free", table(header, rows))


def method_costs(data: Path, folder: Path) -> None:
    """Times the methods on both sides of the limits of --method auto."""
    sizes = {
        "power": [(2000, "exact", "sgpr"), (4000, "exact", "sgpr"), (8000, "sgpr", "svgp")],
        "kin8nm": [(2000, "exact", "sgpr"), (7000, "sgpr", "svgp")],
        "bike_hourly": [(2000, "exact", "sgpr"), (15_641, "sgpr", "svgp")],
    }
    rows: list[Words] = []
    for name, cases in sizes.items():
        head, *body = (data / f"{name}_train.csv").read_text().splitlines()
        for count, *methods in cases:
            part = folder / "part.csv"
            part.write_text("\n".join([head, *random.Random(0).sample(body, count)]) + "\n")
            cells = []
            for method in methods:
                run = train(folder / "run", part, ["--method", method], ONE_CORE)
                (scores,) = run.evaluate(data / f"{name}_test.csv").values()
                cells.append(f"`{method}`: {run.wall_seconds:.0f} s, RMSE {scores['rmse']:.4g}")
            rows.append([name, count, *cells])
            print(rows[-1], flush=True)
    publish("defaults.md", "methods", table(["table", "rows", "one method", "the other"], rows))
