#!/usr/bin/env python3
"""Builds ShardGP, runs benchmarks, and writes their tables and plots into docs/.

Run it on an idle machine. docs/accuracy.md lists the tables that --data must hold.
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import accuracy
import best_design
import best_model
import cores
import decisions
import deep
import defaults
import hard_cases
import large
import library
import memory
import neighbours
import outputs
import scaling
import series
import speed
from harness import WORK, build

WITH_DATA: dict[str, Callable[[Path, Path], None]] = {
    "step": speed.step,
    "peers": speed.run,
    "race": speed.races,
    "own": speed.own,
    "cores": cores.step,
    "convergence": cores.convergence,
    "large-m": cores.large_m,
    "simulated-fit": scaling.time_to_fit,
    "accuracy": accuracy.run,
    "best": best_model.run,
    "hard-cases": hard_cases.run,
    "methods": defaults.method_costs,
    "neighbours-quality": neighbours.quality,
    "neighbours-speed": neighbours.speed,
    "outputs": outputs.run,
    "next-runs": decisions.next_runs,
    "decision-speed": decisions.speed,
    "library": library.run,
    "series-quality": series.quality,
    "series-speed": series.speed,
    "objectives": deep.objectives,
    "deep-quality": deep.quality,
    "deep-speed": deep.speed,
}
WITHOUT_DATA: dict[str, Callable[[Path], None]] = {
    "generated": defaults.generated,
    "noise-free": defaults.noise_free,
    "neighbours-scale": neighbours.scale,
    "best-design": best_design.run,
    "failures": decisions.failures,
    "estimate": memory.estimate,
    "footprint": large.footprint,
    "streaming": large.streaming,
    "billion": large.billion,
    "simulated": scaling.run,
    "smoke": speed.smoke,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = ", ".join([*WITH_DATA, *WITHOUT_DATA])
    parser.add_argument(
        "parts",
        nargs="*",
        default=["step", "peers", "race", "own"],
        help=f"{names} (default: step peers race own)",
    )
    parser.add_argument("--data", type=Path, help="the folder of public tables")
    arguments = parser.parse_args()
    for part in arguments.parts:
        if part not in WITH_DATA and part not in WITHOUT_DATA:
            parser.error(f"unknown part {part!r}; choose from {names}")
        if part in WITH_DATA and not arguments.data:
            parser.error(f"{part} needs --data")

    build("build", "-DSHARDGP_BENCHMARKS=ON")
    WORK.mkdir(exist_ok=True)
    for part in arguments.parts:
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            if part in WITH_DATA:
                WITH_DATA[part](arguments.data.resolve(), Path(folder))
            else:
                WITHOUT_DATA[part](Path(folder))


if __name__ == "__main__":
    main()
