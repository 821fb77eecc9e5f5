"""The protocol of a peer: one JSON request a line on standard input, and one reply to each.

A peer supplies, for each kind of work, a function that prepares it and returns a call that does
it once. Everything is float64, with one lengthscale per feature, a whitened q(u) of full
covariance, and Z learned.
"""

from __future__ import annotations

import json
import resource
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Call = Callable[[], Any]
PREDICTION_CHUNK = 2000


@dataclass(frozen=True)
class Problem:
    x: Any
    y: Any
    z: Any
    batch: int
    kernel: str
    likelihood: str
    variant: str
    case: dict[str, Any]

    def draw(self, rng: Any) -> Any:
        return rng.integers(len(self.x), size=self.batch)


def load(case: dict[str, Any], variant: str) -> Problem:
    cells = np.loadtxt(case["table"], delimiter=",", skiprows=1)
    scaled = (cells - cells.mean(0)) / cells.std(0)
    x = np.ascontiguousarray(scaled[:, :-1])
    y = (scaled if case["likelihood"] == "gaussian" else cells)[:, -1:].copy()
    z = x[: case["m"]].copy()
    return Problem(x, y, z, case["batch"], case["kernel"], case["likelihood"], variant, case)


def serve(version: str, makers: Mapping[str, Callable[[Problem], Call]]) -> None:
    calls: dict[str, Call] = {}
    for line in sys.stdin:
        request = json.loads(line)
        case, variant = request["case"], request["variant"]
        key = json.dumps([case, variant])
        if key not in calls:
            calls[key] = makers[case["work"]](load(case, variant))
            calls[key]()  # tracing, compiling and caches are left out
        began = time.perf_counter()
        for _ in range(request["repeats"]):
            calls[key]()
        seconds = (time.perf_counter() - began) / request["repeats"]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
        print(json.dumps({"seconds": seconds, "peak_mb": peak, "version": version}), flush=True)
