"""Tables on which a single default start misses the fit, and which are too large for tests."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from pathlib import Path

from accuracy import part
from harness import Words, publish, table, train
from problems import Point, write_table

Row = Callable[[random.Random], tuple[Point, float]]


def sixty_cycles(rng: random.Random) -> tuple[Point, float]:
    x = rng.random()
    return [x], math.sin(2 * math.pi * 60 * x) + rng.gauss(0, 0.1)


def three_of_ninety(rng: random.Random) -> tuple[Point, float]:
    x = [rng.gauss(0, 1) for _ in range(90)]
    return x, math.sin(2 * x[0]) + x[1] * x[2] + rng.gauss(0, 0.1)


def heavy_tails(rng: random.Random) -> tuple[Point, float]:
    a, b = rng.gauss(0, 1), rng.gauss(0, 1)
    return [math.exp(2 * a), math.exp(2 * b)], math.sin(2 * a) + b + rng.gauss(0, 0.1)


def distant_clusters(rng: random.Random) -> tuple[Point, float]:
    a, b = rng.gauss(0, 1), rng.gauss(0, 1)
    x = [a + 1000 * rng.randrange(2), b + 1000 * rng.randrange(2)]
    return x, math.sin(2 * a) + 0.5 * b + rng.gauss(0, 0.1)


GENERATED: list[tuple[str, Row, int]] = [
    ("60 cycles of a sine", sixty_cycles, 3000),
    ("60 cycles of a sine", sixty_cycles, 25_000),
    ("sin 2x₁ + x₂x₃ among 90 inputs", three_of_ninety, 1200),
    ("sin 2z₁ + z₂, with the inputs exp 2z", heavy_tails, 25_000),
    ("four clusters, 1,000 standard deviations apart", distant_clusters, 25_000),
]


def compare(name: str, training: Path, test: Path, folder: Path) -> Words:
    cells = []
    for options in (["--restarts", 1], []):
        run = train(folder / "run", training, options)
        (scores,) = run.evaluate(test).values()
        (target,) = run.summary["targets"].values()
        cells.append(f"{scores['rmse']:.3g}" + (", with a warning" if target["warnings"] else ""))
    print(name, cells, flush=True)
    return [name, f"{run.summary['rows']:,}", *cells]


def run(data: Path, folder: Path) -> None:
    rng = random.Random(0)
    training, test = folder / "train.csv", folder / "test.csv"
    rows = []
    for name, row, count in GENERATED:
        for path, size in ((training, count), (test, 2000)):
            drawn = [row(rng) for _ in range(size)]
            write_table(path, [x for x, _ in drawn], [y for _, y in drawn])
        rows.append(compare(name, training, test, folder))

    source = data / "mauna_loa_co2.csv"
    months = list(range(len(source.read_text().splitlines()) - 1))
    rng.shuffle(months)
    part(source, training, sorted(months[len(months) // 5 :]))
    part(source, test, sorted(months[: len(months) // 5]))
    rows.append(compare("Mauna Loa CO₂ in ppm, a random fifth held out", training, test, folder))
    publish("defaults.md", "hard-cases", table(["table", "rows", "--restarts 1", "defaults"], rows))
