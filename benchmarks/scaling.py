"""Weak and strong scaling of the real trainer on a cluster that SimGrid's SMPI simulates."""

from __future__ import annotations

import math
from pathlib import Path

from environments import plot
from harness import ROOT, Run, build, generate, install, output, publish, read_run, table

M, FEATURES, ROWS_A_RANK, STRONG_BATCH = 512, 8, 4096, 65_536
RANKS = [1, 4, 16, 64, 256]
BYTES_A_SECOND, LATENCY = 100e9 / 8, 1e-6
PLATFORM = f"""<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-{RANKS[-1] - 1}" speed="1Gf"
           bw="{BYTES_A_SECOND}Bps" lat="{LATENCY}s"/>
</platform>
"""


def simulate(folder: Path, data: Path, ranks: int, batch: int, steps: int, *more: str) -> Run:
    simulator = ["smpirun", "-np", ranks, "-platform", folder / "cluster.xml", *more]
    simulator += [
        "--cfg=smpi/host-speed:1Gf",
        "--cfg=smpi/coll-selector:ompi",
        "--log=root.thres:warning",
    ]
    options = [
        "--data",
        data,
        "--out",
        folder / "run",
        "--overwrite",
        "--kernel",
        "rbf",
        "--inducing",
        M,
    ]
    options += ["--inducing-init", "random", "--batch-size", batch, "--steps", steps, "--profile"]
    output(
        [
            "env",
            "OPENBLAS_NUM_THREADS=1",
            *simulator,
            ROOT / "build-smpi" / "shardgp",
            "train",
            *options,
        ]
    )
    return read_run(folder / "run")


def allreduce_seconds(ranks: int) -> float:
    """A ring: 2(P − 1) messages, each over two links, of a Pth of the sums."""
    size = 8 * (M * (M + 1) / 2 + M * (FEATURES + 1))
    return 2 * (ranks - 1) * (2 * LATENCY + size / ranks / BYTES_A_SECOND)


def run(folder: Path) -> None:
    install("libsimgrid-dev")
    compilers = ["-DCMAKE_C_COMPILER=smpicc", "-DCMAKE_CXX_COMPILER=smpicxx"]
    build("build-smpi", "-DSHARDGP_SMPI=ON", "-DSHARDGP_TESTS=OFF", *compilers)
    (folder / "cluster.xml").write_text(PLATFORM)

    def step(ranks: int, batch: int) -> float:
        data = generate(folder, "table.h5", "borehole", batch + batch // 8)
        steps = 4 + 40 * ROWS_A_RANK // max(batch, ranks * 1024)
        result = simulate(folder, data, ranks, batch, steps)
        print(ranks, batch, result.step_seconds(after=2), result.summary["profile"], flush=True)
        return result.step_seconds(after=2)

    def network(ranks: int) -> float:
        """A step with computing taken as instant. Its messages do not depend on the batch."""
        data = generate(folder, "table.h5", "borehole", 2 * M)
        result = simulate(folder, data, ranks, M, 2, "--cfg=smpi/simulate-computation:no")
        return float(result.summary["profile"]["seconds"]["allreduce"]) / 2

    messages = {ranks: network(ranks) for ranks in RANKS}
    weak = {ranks: step(ranks, ranks * ROWS_A_RANK) for ranks in RANKS}
    strong = {ranks: step(ranks, STRONG_BATCH) for ranks in RANKS}
    report(weak, strong, messages)


def report(weak: dict[int, float], strong: dict[int, float], messages: dict[int, float]) -> None:
    a_row = (strong[1] - weak[1]) / (STRONG_BATCH - ROWS_A_RANK)
    update = weak[1] - a_row * ROWS_A_RANK

    def modelled(ranks: int, batch: int) -> float:
        return update + a_row * math.ceil(batch / ranks) + allreduce_seconds(ranks)

    everyone = [*RANKS, 1024]
    efficiency = {
        "as timed": {p: weak[1] / weak[p] for p in RANKS},
        "equal nodes": {p: weak[1] / (weak[1] + messages[p]) for p in RANKS},
        "cost model": {p: weak[1] / modelled(p, p * ROWS_A_RANK) for p in everyone},
    }
    speedup = {
        "as timed": {p: strong[1] / strong[p] for p in RANKS},
        "cost model": {p: strong[1] / modelled(p, STRONG_BATCH) for p in everyone},
    }
    columns = [
        ("network, ms", {p: 1e3 * t for p, t in messages.items()}, ".2f"),
        ("weak: ms a step", {p: 1e3 * t for p, t in weak.items()}, ".0f"),
        *((f"efficiency, {name}", curve, ".1%") for name, curve in efficiency.items()),
        ("strong: ms a step", {p: 1e3 * t for p, t in strong.items()}, ".0f"),
        *((f"speed-up, {name}", curve, ".1f") for name, curve in speedup.items()),
    ]
    rows = [
        [p, *(format(curve[p], form) if p in curve else "" for _, curve, form in columns)]
        for p in everyone
    ]

    def panel(kind: str, curves: dict[str, dict[int, float]], **axes: object) -> dict[str, object]:
        lines = {name: list(curve.items()) for name, curve in curves.items()}
        return {
            "title": f"{kind} scaling (simulated)",
            "xlabel": "ranks",
            "xscale": "log",
            "lines": lines,
            **axes,
        }

    panels = [
        panel("weak", efficiency, ylabel="efficiency", ylim=(0, 1.1)),
        panel("strong", speedup, ylabel="speed-up", yscale="log"),
    ]
    text = f"From the one-rank runs, u = {1e3 * update:.0f} ms and r = {1e6 * a_row:.1f} µs.\n\n"
    text += table(["ranks", *(name for name, _, _ in columns)], rows)
    publish("scaling.md", "simulated", text + plot("scaling", panels))
