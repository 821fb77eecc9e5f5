"""Test functions for Bayesian optimisation, on the unit cube.

Each returns the value to minimise, and then any constraints, which must be at most 0.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import cos, exp, pi, sin

Point = Sequence[float]

HARTMANN_WEIGHTS = (1.0, 1.2, 3.0, 3.2)
HARTMANN_SCALES = (
    (10, 3, 17, 3.5, 1.7, 8),
    (0.05, 10, 17, 0.1, 8, 14),
    (3, 3.5, 1.7, 10, 17, 8),
    (17, 8, 0.05, 10, 0.1, 14),
)
HARTMANN_CENTRES = (
    (0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886),
    (0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991),
    (0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650),
    (0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381),
)


def branin(x: Point) -> list[float]:
    a, b = 15 * x[0] - 5, 15 * x[1]
    valley = b - 5.1 * a**2 / (4 * pi**2) + 5 * a / pi - 6
    return [valley**2 + 10 * (1 - 1 / (8 * pi)) * cos(a) + 10]


def hartmann(x: Point) -> list[float]:
    total = 0.0
    for weight, *well in zip(HARTMANN_WEIGHTS, HARTMANN_SCALES, HARTMANN_CENTRES, strict=True):
        total -= weight * exp(-sum(s * (v - c) ** 2 for v, s, c in zip(x, *well, strict=True)))
    return [total]


def gramacy(x: Point) -> list[float]:
    a, b = x
    return [a + b, 1.5 - a - 2 * b - sin(2 * pi * (a * a - 2 * b)) / 2, a * a + b * b - 1.5]


@dataclass(frozen=True)
class Problem:
    function: Callable[[Point], list[float]]
    inputs: int
    first_runs: int
    runs: int
    lowest: float

    def regret(self, points: Sequence[Point]) -> float:
        """How far the best run that meets the constraints is above the minimum."""
        values = [y for y, *limits in map(self.function, points) if all(c <= 0 for c in limits)]
        return min(values, default=float("inf")) - self.lowest


PROBLEMS = {
    "Branin": Problem(branin, 2, 6, 30, 5 / (4 * pi)),
    "Hartmann-6": Problem(hartmann, 6, 14, 50, -3.322368),
    "Gramacy, two constraints": Problem(gramacy, 2, 6, 25, 0.599788),
}
