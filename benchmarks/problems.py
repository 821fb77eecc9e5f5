"""Generated regression problems, each with what its generator knows about it."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import pstdev

Point = list[float]
Function = Callable[[Point], float]

TEST_ROWS = 1000
NOISE_LEVELS = (0, 0.01, 0.1, 0.3, 1)  # as a share of the function's standard deviation


@dataclass
class Problem:
    rows: int
    inputs: int
    function: Function
    lengthscales: dict[int, float]  # of the inputs that matter
    noise: float
    normal_inputs: bool = False  # otherwise they are uniform between 0 and 1
    skews: dict[int, float] = field(default_factory=dict)  # the table shows exp(skew x) for x
    repeats: int = 1
    outliers: bool = (
        False  # whether the noise has Student's t distribution with 3 degrees of freedom
    )


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def row_count(rng: random.Random, least: float) -> int:
    """One problem in eight is large, because those take most of the time."""
    least = max(least, 20)
    if rng.random() < 1 / 8:
        return round(log_uniform(rng, 1500, 30_000))
    return round(log_uniform(rng, least, max(1500, least)))


def smooth_function(rng: random.Random, lengthscales: dict[int, float]) -> Function:
    """An approximate draw from a GP with an RBF kernel, as a sum of 40 waves."""
    waves = [
        (rng.uniform(0, 2 * math.pi), [(k, rng.gauss(0, 1) / v) for k, v in lengthscales.items()])
        for _ in range(40)
    ]
    return lambda x: sum(math.cos(p + sum(w * x[k] for k, w in ws)) for p, ws in waves) / 20**0.5


def some_lengthscales(rng: random.Random, inputs: list[int], unit: float = 1) -> dict[int, float]:
    return {k: unit * log_uniform(rng, 0.12, 0.5) * math.sqrt(len(inputs)) for k in inputs}


def smooth(rng: random.Random) -> Problem:
    inputs = rng.randint(1, 8)
    lengths = some_lengthscales(rng, list(range(inputs)))
    rows = row_count(rng, 10 * inputs)
    return Problem(rows, inputs, smooth_function(rng, lengths), lengths, rng.choice(NOISE_LEVELS))


def simulator(rng: random.Random) -> Problem:
    inputs = rng.randint(2, 10)
    lengths = some_lengthscales(rng, rng.sample(range(inputs), rng.randint(2, min(inputs, 5))))
    return Problem(row_count(rng, 10 * inputs), inputs, smooth_function(rng, lengths), lengths, 0)


def cycles(rng: random.Random) -> Problem:
    count, phase, overtone = log_uniform(rng, 1, 60), rng.uniform(0, 7), rng.choice([0, 0.4])

    def function(x: Point) -> float:
        angle = 2 * math.pi * count * x[0] + phase
        return math.sin(angle) + overtone * math.sin(2 * angle)

    return Problem(
        row_count(rng, 10 * count), 1, function, {0: 0.3 / count}, rng.choice(NOISE_LEVELS)
    )


def cycles_on_a_trend(rng: random.Random) -> Problem:
    problem = cycles(rng)
    wave, slope = problem.function, log_uniform(rng, 1, 30)
    problem.function = lambda x: wave(x) + slope * (x[0] + x[0] ** 2) / 2
    problem.noise /= math.hypot(1, 0.4 * slope)
    return problem


def cycles_among_inputs(rng: random.Random) -> Problem:
    count, inputs = log_uniform(rng, 1, 20), rng.randint(2, 6)
    fast, slow = rng.sample(range(inputs), 2)
    return Problem(
        row_count(rng, 20 * count + 10 * inputs),
        inputs,
        lambda x: math.sin(2 * math.pi * count * x[fast]) + 2 * x[slow] ** 2,
        {fast: 0.3 / count, slow: 2},
        rng.choice(NOISE_LEVELS),
    )


def few_of_many(rng: random.Random) -> Problem:
    inputs = round(log_uniform(rng, 10, 100))
    lengths = some_lengthscales(rng, rng.sample(range(inputs), rng.randint(1, 3)))
    rows = row_count(rng, 50 + 2 * inputs)
    return Problem(rows, inputs, smooth_function(rng, lengths), lengths, rng.choice(NOISE_LEVELS))


def interaction(rng: random.Random) -> Problem:
    inputs = round(log_uniform(rng, 5, 100))
    a, b, c = rng.sample(range(inputs), 3)
    return Problem(
        row_count(rng, 100 + 4 * inputs),
        inputs,
        lambda x: math.sin(2 * x[a]) + x[b] * x[c],
        {a: 2, b: 5, c: 5},
        rng.choice(NOISE_LEVELS),
        normal_inputs=True,
    )


def repeats(rng: random.Random) -> Problem:
    inputs, times = rng.randint(1, 3), rng.randint(2, 5)
    lengths = some_lengthscales(rng, list(range(inputs)))
    rows, noise = row_count(rng, 12 * inputs * times), rng.choice([0, 0, 0.1, 0.3])
    return Problem(rows, inputs, smooth_function(rng, lengths), lengths, noise, repeats=times)


def heavy_inputs(rng: random.Random) -> Problem:
    inputs = rng.randint(1, 4)
    lengths = some_lengthscales(rng, list(range(inputs)), unit=4)
    skews = {k: rng.uniform(1, 2.5) for k in rng.sample(range(inputs), rng.randint(1, inputs))}
    rows, function = row_count(rng, 30 * inputs), smooth_function(rng, lengths)
    noise = rng.choice(NOISE_LEVELS)
    return Problem(rows, inputs, function, lengths, noise, normal_inputs=True, skews=skews)


def outliers(rng: random.Random) -> Problem:
    problem = smooth(rng)
    problem.noise, problem.outliers = rng.choice([0.03, 0.1, 0.3]), True
    return problem


FAMILIES = [
    smooth,
    simulator,
    cycles,
    cycles_on_a_trend,
    cycles_among_inputs,
    few_of_many,
    interaction,
    repeats,
    heavy_inputs,
    outliers,
]


def write_table(path: Path, points: list[Point], values: list[float]) -> None:
    header = ",".join([*(f"x{k + 1}" for k in range(len(points[0]))), "y"])
    rows = (",".join(map(repr, [*x, y])) for x, y in zip(points, values, strict=True))
    path.write_text("\n".join([header, *rows]) + "\n")


def write_tables(problem: Problem, rng: random.Random, folder: Path) -> float:
    """Writes train.csv and test.csv, whose targets have no noise, and returns the function's
    standard deviation. plain_train.csv and plain_test.csv have the inputs before any skew."""

    def point() -> Point:
        draw = rng.gauss if problem.normal_inputs else rng.uniform
        return [draw(0, 1) for _ in range(problem.inputs)]

    def error() -> float:
        scale = math.sqrt(rng.gammavariate(1.5, 2)) if problem.outliers else 1
        return rng.gauss(0, 1) / scale

    def skewed(x: Point) -> Point:
        return [
            math.exp(problem.skews[k] * v) if k in problem.skews else v for k, v in enumerate(x)
        ]

    test = [point() for _ in range(TEST_ROWS)]
    truth = [problem.function(x) for x in test]
    spread = pstdev(truth)
    train = [point() for _ in range(problem.rows // problem.repeats)] * problem.repeats
    observed = [problem.function(x) + problem.noise * spread * error() for x in train]
    for name, points, values in (("train", train, observed), ("test", test, truth)):
        write_table(folder / f"plain_{name}.csv", points, values)
        write_table(folder / f"{name}.csv", [skewed(x) for x in points], values)
    return spread
