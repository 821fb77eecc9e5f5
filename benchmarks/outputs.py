"""Correlated targets: empty cells in public tables, generated curves, and two fidelities."""

from __future__ import annotations

import csv
import math
import os
from pathlib import Path
from statistics import correlation, fmean

import harness
from environments import python
from harness import Run, Words, generate, output, publish, table, train

CORRELATED = ["--outputs", "correlated"]
Columns = dict[str, list[float]]


def read(path: Path) -> Columns:
    with path.open() as lines:
        header, *rows = csv.reader(lines)
    return {name: [float(row[c] or "nan") for row in rows] for c, name in enumerate(header)}


def timed(folder: Path, source: Path, options: Words) -> tuple[Run, float]:
    """Trains, and also returns the processor time of the whole command."""
    before = os.times()
    run = train(folder / "run", source, options)
    after = os.times()
    return run, sum(after[2:4]) - sum(before[2:4])


def apply(command: str, run: Run, data: Path, *options: object) -> Columns:
    path = run.folder.with_suffix(".csv")
    given = ["--model", run.folder, "--data", data, "--out", path, *options]
    output([harness.PROGRAM, command, *given])
    return read(path)


def errors_of(predicted: Columns, test: Columns, training: Columns) -> tuple[float, float]:
    """The mean over the predicted targets of the MAE, and of the SMSE."""
    absolute, standardised = [], []
    for name, values in predicted.items():
        pairs = [(y, f) for y, f in zip(test[name], values, strict=True) if not math.isnan(y)]
        centre = fmean(y for y in training[name] if not math.isnan(y))
        absolute.append(fmean(abs(y - f) for y, f in pairs))
        standardised.append(
            fmean((y - f) ** 2 for y, f in pairs) / fmean((y - centre) ** 2 for y, _ in pairs)
        )
    return fmean(absolute), fmean(standardised)


def fill_cells(name: str, inputs: int, log: bool, data: Path, folder: Path) -> Words:
    source, held_out = (data / f"{name}_{part}.csv" for part in ("train", "test"))
    training, test = read(source), read(held_out)
    targets = list(test)[inputs:]
    options = [
        "--target",
        ",".join(list(training)[inputs:]),
        "--transform",
        "log" if log else "none",
    ]
    run, seconds = timed(folder, source, [*options, *CORRELATED])
    found = apply("predict", run, held_out)
    centres = {t: [math.exp(f) if log else f for f in found[f"{t}_latent_mean"]] for t in targets}
    script = Path(__file__).parent / "peers" / "least_squares.py"
    output([python("plots"), script, source, held_out, inputs, folder / "linear.csv"])
    figure = 0 if name == "jura_cd" else 1
    errors = [
        errors_of(own, test, training)[figure] for own in (centres, read(folder / "linear.csv"))
    ]
    coverage = fmean(scores["coverage95"] for scores in run.evaluate(held_out).values())
    label = f"{name}{', `--transform log`' if log else ''}"
    size = [run.summary[key] for key in ("method", "latents", "inducing")]
    figures = [f"{value:.3f}" for value in (*errors, coverage)]
    return [label, *size, ("MAE", "SMSE")[figure], *figures, f"{seconds:.0f}"]


def cells(data: Path, folder: Path) -> None:
    cases = [
        ("jura_cd", 2, False),
        ("jura_cd", 2, True),
        ("weather", 1, False),
        ("fx2007", 1, False),
    ]
    header = ["table", "method", "Q", "m", "score", "ShardGP", "least squares", "95% coverage", "s"]
    publish("outputs.md", "cells", table(header, [fill_cells(*c, data, folder) for c in cases]))


def correlations(run: Run, test: Path) -> str:
    """Compares the correlations of the draws with those of the held-out errors."""
    observed, found = read(test), apply("predict", run, test)
    drawn = apply("sample", run, test, "--draws", 4)

    def away(values: Columns, k: int, suffixes: list[str]) -> list[float]:
        means = found[f"y{k}_mean"]
        return [y - f for s in suffixes for y, f in zip(values[f"y{k}{s}"], means, strict=True)]

    errors = [away(observed, k, [""]) for k in range(1, 201)]
    draws = [away(drawn, k, [f"_draw{j}" for j in range(1, 5)]) for k in range(1, 201)]
    lags = [1, 5, 10, 20, 40, 80]
    rows = [
        [name, *(f"{fmean(map(correlation, own[::5], own[lag::5])):.2f}" for lag in lags)]
        for name, own in (("held-out errors", errors), ("draws", draws))
    ]
    return table(["mean correlation of points this far apart", *lags], rows)


def fidelities(folder: Path) -> str:
    test = generate(folder, "test.csv", "fidelities", 20_000, "--seed", 100)
    rows: list[Words] = []
    for seed in range(3):
        source = generate(folder, "runs.csv", "fidelities", 200, "--seed", seed)
        alone, both = (
            train(folder / "run", source, ["--target", "cheap,costly", *options]).evaluate(test)[
                "costly"
            ]
            for options in ([], CORRELATED)
        )
        rows.append(
            [seed, *(f"{v:.3g}" for v in (alone["rmse"], both["rmse"], both["coverage95"]))]
        )
    return table(["seed", "RMSE from 10 costly runs", "with 200 cheap ones", "95% coverage"], rows)


def curves(folder: Path) -> None:
    rows: list[Words] = []
    compared = ""
    for points, options in ((200, []), (200, CORRELATED), (2000, CORRELATED)):
        source = generate(folder, "runs.csv", "oscillator", 150, "--points", points)
        test = generate(folder, "test.csv", "oscillator", 1000, "--points", points, "--seed", 1)
        run, seconds = timed(folder, source, ["--target", "y*", *options])
        scores = run.evaluate(test).values()
        rmse = math.sqrt(fmean(own["rmse"] ** 2 for own in scores))
        held = [own["coverage95"] for own in scores]
        coverage = f"{fmean(held):.3f} ({min(held):.2f} to {max(held):.2f})"
        kind = f"correlated, Q={run.summary['latents']}" if options else "independent"
        cost = [f"{seconds:.1f}", f"{run.peak_mb:.0f}"]
        rows.append([points, kind, f"{rmse:.4f}", coverage, *cost])
        if options and points == 200:
            compared = correlations(run, test)
    header = ["targets", "outputs", "RMSE", "95% coverage, and its range", "s", "peak MB"]
    publish("outputs.md", "curves", "\n".join([table(header, rows), compared, fidelities(folder)]))


def run(data: Path, folder: Path) -> None:
    cells(data, folder)
    curves(folder)
