"""Bayesian optimisation beside BoTorch, from the same first designs and with the same budgets."""

from __future__ import annotations

import json
from pathlib import Path
from statistics import fmean, quantiles

import environments
from decisions import read_rows, write_rows
from design_problems import PROBLEMS, Problem
from harness import ONE_CORE, PROGRAM, Words, machine, output, publish, table

SEEDS = 10
Points = list[list[float]]
Results = list[tuple[Points, list[float]]]


def first_design(problem: Problem, seed: int, folder: Path) -> Points:
    bounds, out = folder / "bounds.csv", folder / "next.csv"
    write_rows(
        bounds, ["input", "lower", "upper"], [[f"x{k}", 0, 1] for k in range(problem.inputs)]
    )
    given = ["--bounds", bounds, "--count", problem.first_runs, "--seed", seed, "--out", out]
    output([PROGRAM, "suggest", *given])
    return read_rows(out)[1]


def loop(python: Words, library: str, problem: str, designs: list[Points]) -> tuple[str, Results]:
    script = Path(__file__).with_name("design_loop.py")
    found = json.loads(output([*ONE_CORE, *python, script, library, problem, json.dumps(designs)]))
    return found["version"], found["results"]


def regrets(problem: Problem, results: Results) -> str:
    lower, median, upper = quantiles([problem.regret(points) for points, _ in results], n=4)
    return f"{median:.2g} ({lower:.2g} to {upper:.2g})"


def run(folder: Path) -> None:
    peer = environments.python("botorch", environments.torch_variants()[-1])
    ours = environments.own_python()
    rows, version = [], ""
    for name, problem in PROBLEMS.items():
        designs = [first_design(problem, seed, folder) for seed in range(SEEDS)]
        _, own = loop(ours, "shardgp", name, designs)
        version, theirs = loop([peer], "botorch", name, designs)
        times = [fmean(s for _, seconds in results for s in seconds) for results in (own, theirs)]
        cells = [regrets(problem, own), regrets(problem, theirs), *(f"{s:.3f}" for s in times)]
        rows.append(
            [
                name,
                f"{problem.first_runs} + {problem.runs - problem.first_runs}",
                *cells,
                f"{times[1] / times[0]:.1f}",
            ]
        )
        print(rows[-1], flush=True)
    header = ["problem", "runs", "regret", "BoTorch's", "s a suggestion", "BoTorch's", "ratio"]
    publish(
        "decision-figures.md",
        "best-design",
        f"On {machine()}, with BoTorch {version}.\n\n" + table(header, rows),
    )
