"""What a second thread or rank gives, on kin40k."""

from __future__ import annotations

import json
from pathlib import Path
from statistics import median

import harness
from harness import ONE_CORE, Run, Words, first_release, machine, mpirun, output, publish, table
from speed import spread

ROUNDS = 5


def matrices(megabytes: float, m: int) -> str:
    return f"{megabytes / (8e-6 * m * m):.1f}"


def step(data: Path, folder: Path) -> None:
    m = 2048
    options = ["--kernel", "rbf", "--inducing", m, "--inducing-init", "random", "--batch-size", m]
    options += ["--steps", 6, "--profile"]
    plain = [*options, "--restarts", 1]
    ways: dict[str, tuple[Words, Words, Path | None]] = {
        "first release, one thread": (options, ONE_CORE, first_release()),
        "one thread": (plain, ONE_CORE, None),
        "two threads": ([*plain, "--threads", 2], (), None),
        "two ranks": (plain, mpirun(2), None),
    }
    runs: dict[str, list[Run]] = {name: [] for name in ways}
    for _ in range(ROUNDS):
        for k, (name, way) in enumerate(ways.items()):
            runs[name].append(harness.train(folder / str(k), data / "kin40k_train.csv", *way))
    seconds = {name: [run.step_seconds(after=3) for run in own] for name, own in runs.items()}
    rows: list[Words] = []
    for name, (*_, last) in runs.items():
        ratios = [a / b for a, b in zip(seconds["one thread"], seconds[name], strict=True)]
        phases = last.summary["profile"]["seconds"]
        checkpoint = 1e-6 * (last.folder / "checkpoint.h5").stat().st_size
        shares = [f"{phases[p] / sum(phases.values()):.0%}" for p in ("update", "allreduce")]
        sizes = [matrices(megabytes, m) for megabytes in (last.peak_mb, checkpoint)]
        rows.append([name, spread(seconds[name]), spread(ratios), *shares, *sizes])
    header = ["", "s a step", "speed", "update", "messages", "peak memory", "checkpoint"]
    text = f"On {machine()}.\n\n{table(header, rows)}"

    measure = ["env", "OPENBLAS_NUM_THREADS=2", harness.PROGRAM.with_name("shardgp_measure")]
    timings = [json.loads(output([*measure, "threads", 2])) for _ in range(3)]
    rows = [
        [name, *(f"{1e3 * median(times[name][k] for times in timings):.0f}" for k in (0, 1))]
        for name in timings[0]
    ]
    text += "\n" + table(["ms on two threads", "ShardGP", "threaded OpenBLAS"], rows)
    publish("scaling.md", "cores", text)
