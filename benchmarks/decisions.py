"""Suggested runs against random ones, failure probabilities against closed forms, and speed."""

from __future__ import annotations

import csv
import json
import math
import random
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist, fmean, median, pstdev
from typing import Any

from harness import ONE_CORE, PROGRAM, Words, generate, machine, output, publish, table, train

PAGE = "decision-figures.md"
Rows = list[list[float]]


def read_rows(path: Path) -> tuple[list[str], Rows]:
    with path.open() as lines:
        header, *rows = csv.reader(lines)
    return header, [[float(cell) for cell in row] for row in rows]


def write_rows(path: Path, header: Words, rows: Iterable[Words]) -> Path:
    with path.open("w", newline="") as lines:
        csv.writer(lines).writerows([header, *rows])
    return path


def next_runs(data: Path, folder: Path) -> None:
    header, everything = read_rows(data / "autoinjector_train.csv")
    test, targets = data / "autoinjector_test.csv", header[-4:]
    spreads = [pstdev(column) for column in zip(*read_rows(test)[1], strict=True)][-4:]

    def error(rows: Rows) -> float:
        runs = write_rows(folder / "runs.csv", header, rows)
        scores = train(folder / "run", runs, ["--target", ",".join(targets)]).evaluate(test)
        return fmean(scores[name]["rmse"] / sd for name, sd in zip(targets, spreads, strict=True))

    def trial(seed: int, is_first: Callable[[Sequence[float]], bool]) -> list[float]:
        rows = random.Random(seed).sample(everything, len(everything))
        first = [row for row in rows if is_first(row)][:150]
        others = [row for row in rows if row not in first]
        before, out = error(first), folder / "next.csv"
        candidates = write_rows(folder / "candidates.csv", header, others)
        given = ["--candidates", candidates, "--count", 50, "--seed", seed, "--out", out]
        output([PROGRAM, "suggest", "--model", folder / "run", *given])
        chosen = read_rows(out)[1]
        suggested = [row for row in others if row[:-4] in chosen]
        at_random = random.Random(100 + seed).sample(others, 50)
        return [before, error(first + at_random), error(first + suggested)]

    middles = [median(column) for column in zip(*everything, strict=True)]
    starts: dict[str, Callable[[Sequence[float]], bool]] = {
        "anywhere": lambda _: True,
        "in the lower half of the first three inputs": lambda row: all(
            row[k] < middles[k] for k in range(3)
        ),
    }
    lines: list[Words] = []
    for name, is_first in starts.items():
        trials = [trial(seed, is_first) for seed in range(5)]
        wins = sum(suggested < at_random for _, at_random, suggested in trials)
        lines.append(
            [name, *(f"{fmean(own):.3f}" for own in zip(*trials, strict=True)), f"{wins} of 5"]
        )
    columns = [
        "the first 150 runs lie",
        "error",
        "with 50 random",
        "with 50 suggested",
        "seeds won",
    ]
    publish(PAGE, "next-runs", table(columns, lines))


@dataclass(frozen=True)
class Response:
    """A function of independent standard normal inputs, whose quantiles have a closed form."""

    function: Callable[[Sequence[float]], float]
    inputs: int
    exceeded_with: Callable[[float], float]  # the value that it exceeds with a given probability


def z_above(probability: float) -> float:
    return NormalDist().inv_cdf(1 - probability)


def cubic(s: float) -> float:
    return s + s**3 / 10


RESPONSES = {
    "exp((x₁ + … + x₄)/8)": Response(
        lambda x: math.exp(sum(x) / 8), 4, lambda p: math.exp(z_above(p) / 4)
    ),
    "√(1 + x₁² + x₂²)": Response(
        lambda x: math.hypot(1, *x), 2, lambda p: math.sqrt(1 - 2 * math.log(p))
    ),
    "s + s³/10, s = (x₁ + x₂ + x₃)/√3": Response(
        lambda x: cubic(sum(x) / math.sqrt(3)), 3, lambda p: cubic(z_above(p))
    ),
}


def propagated(
    response: Response, runs: int, seed: int, wanted: Iterable[float], folder: Path
) -> list[Any]:
    """Trains on a first design within 4.5 standard deviations, and finds each probability."""
    names = [f"x{k}" for k in range(response.inputs)]
    bounds = write_rows(
        folder / "bounds.csv", ["input", "lower", "upper"], [[n, -4.5, 4.5] for n in names]
    )
    inputs = write_rows(
        folder / "inputs.csv",
        ["input", "distribution", "a", "b"],
        [[n, "normal", 0, 1] for n in names],
    )
    output(
        [
            PROGRAM,
            "suggest",
            "--bounds",
            bounds,
            "--count",
            runs,
            "--seed",
            seed,
            "--out",
            folder / "x.csv",
        ]
    )
    rows = [[*x, response.function(x)] for x in read_rows(folder / "x.csv")[1]]
    run = train(folder / "run", write_rows(folder / "runs.csv", [*names, "y"], rows), [])
    command = [
        PROGRAM,
        "propagate",
        "--model",
        run.folder,
        "--inputs",
        inputs,
        "--seed",
        seed,
        "--json",
    ]
    return [
        json.loads(output([*command, "--limit", f"y<={response.exceeded_with(p)}"])) for p in wanted
    ]


def failures(folder: Path) -> None:
    wanted, trials, lines = [1e-1, 1e-2, 1e-3], 100, []
    for name, response in RESPONSES.items():
        found = propagated(response, 200, 0, wanted, folder)
        errors = [
            f"{own['failure_probability'] / p - 1:+.1%}"
            for own, p in zip(found, wanted, strict=True)
        ]
        few = 10 * response.inputs
        designs = [propagated(response, few, seed, [1e-3], folder)[0] for seed in range(trials)]
        intervals = [own["failure_probability_interval"] for own in designs]
        held, by_posterior = (
            sum(own[kind][0] <= 1e-3 <= own[kind][1] for own in designs)
            for kind in ("failure_probability_interval", "posterior_interval")
        )
        typical = " to ".join(f"{median(ends):.2g}" for ends in zip(*intervals, strict=True))
        lines.append([name, *errors, few, f"{held} of {trials}", typical, by_posterior])
        print(lines[-1], flush=True)
    header = [
        "response",
        "error at 0.1",
        "at 0.01",
        "at 0.001",
        "few runs",
        "intervals that hold 0.001",
        "median interval",
        "posterior intervals that hold it",
    ]
    publish(PAGE, "failures", table(header, lines))


def speed(data: Path, folder: Path) -> None:
    lines: list[Words] = []

    def timed(name: str, *command: object) -> None:
        seconds = []
        for _ in range(3):
            began = time.perf_counter()
            output([*ONE_CORE, PROGRAM, *command])
            seconds.append(time.perf_counter() - began)
        lines.append([name, f"{median(seconds):.2f}"])
        print(lines[-1], flush=True)

    new = generate(folder, "new.h5", "borehole", 10_000, "--seed", 1)
    for rows in (10_000, 1_000_000):
        old = generate(folder, "old.h5", "borehole", rows)
        run = train(folder / "run", old, ["--method", "svgp", "--steps", 50]).folder
        given = ["--model", run, "--data", new, "--out", folder / "more", "--overwrite"]
        timed(f"`update` of {rows:,} rows by 10,000, m=256", "update", *given)
    for options in (
        ["--method", "svgp"],
        ["--likelihood", "student-t"],
        ["--likelihood", "gamma"],
        ["--method", "deep"],
    ):
        run = train(folder / "run", new, [*options, "--inducing", 128, "--steps", 200]).folder
        given = ["--model", run, "--data", new, "--out", folder / "p.h5"]
        timed(
            f"`predict` of 10,000 rows with intervals, m=128, `{' '.join(options)}`",
            "predict",
            *given,
        )

    header, everything = read_rows(data / "autoinjector_train.csv")
    runs = write_rows(folder / "runs.csv", header, everything[:150])
    model = ["--model", train(folder / "run", runs, ["--target", "11:14"]).folder]
    goal, limit = (
        ["--minimize", header[11]],
        f"{header[13]}<={median(row[13] for row in everything)}",
    )
    out = ["--out", folder / "next.csv"]
    timed("`sensitivity`", "sensitivity", *model)
    timed("`suggest --count 50`", "suggest", *model, "--count", 50, *out)
    timed(
        "`suggest --count 8 --minimize`, one limit",
        "suggest",
        *model,
        "--count",
        8,
        *goal,
        "--subject-to",
        limit,
        *out,
    )
    timed("`optimize`, one limit", "optimize", *model, *goal, "--subject-to", limit)
    timed("`propagate`, one limit", "propagate", *model, "--limit", limit)
    publish(PAGE, "speed", f"On {machine()}.\n\n" + table(["command", "s"], lines))
