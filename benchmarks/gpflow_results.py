"""What GPflow reaches on the public tables. A result that results/gpflow.json lacks is run."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from kept_results import kept

MOST_SECONDS = 300  # of processor time, for each table, target and optimiser


@dataclass(frozen=True)
class Setting:
    method: str
    m: int
    likelihood: str = "gaussian"
    targets: int = 1  # how many of the last columns are targets

    @property
    def optimisers(self) -> list[str]:
        return ["adam", "natural"] if self.method == "svgp" else ["lbfgs"]


SETTINGS = {
    "kin40k": Setting("svgp", 256),
    "protein": Setting("svgp", 256),
    "airline": Setting("svgp", 256),
    "satellite": Setting("svgp", 128, "softmax"),
    "bike_hourly": Setting("svgp", 128, "poisson"),
    "htru2": Setting("svgp", 128, "bernoulli"),
    "naval": Setting("sgpr", 100),
    "kin8nm": Setting("sgpr", 100),
    "power": Setting("sgpr", 100),
    "concrete": Setting("sgpr", 100),
    "autoinjector": Setting("sgpr", 128, targets=4),
}


def result(
    data: Path, name: str, optimiser: str, target: int = 0, setting: Setting | None = None
) -> dict[str, Any]:
    case = asdict(setting or SETTINGS[name]) | {"target": target, "optimiser": optimiser}
    case |= {part: str(data / f"{name}_{part}.csv") for part in ("train", "test")}
    case |= {"most_seconds": MOST_SECONDS}
    key = f"{name}, target {target + 1}, {optimiser}"
    return kept("gpflow", key, "fit_gpflow.py", [json.dumps(case)])


def best(data: Path, name: str, target: int = 0) -> tuple[str, dict[str, Any]]:
    """The optimiser that gave the lower test NLPD, and its result."""
    results = {way: result(data, name, way, target) for way in SETTINGS[name].optimisers}
    return min(results.items(), key=lambda entry: entry[1].get("nlpd", float("inf")))
