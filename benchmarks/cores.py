"""What more cores, large batches and many inducing points give, on kin40k and protein."""

from __future__ import annotations

import json
import math
import signal
import subprocess
import time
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


def seconds_to(goal: float, run: Run) -> float:
    """The time to a test NLPD, with everything before and after training included."""
    reached = next((seconds for _, seconds, nlpd in run.validations() if nlpd <= goal), math.inf)
    return reached + run.wall_seconds - float(run.history[-1]["seconds"])


def convergence(data: Path, folder: Path) -> None:
    def fit(name: str, *options: object, program: Path | None = None) -> Run:
        scored = ["--validation", data / f"{name}_test.csv", "--patience", 0, *options]
        return harness.train(folder / "run", data / f"{name}_train.csv", scored, ONE_CORE, program)

    rows: list[Words] = []
    for name in ("kin40k", "protein"):
        pairs = [(fit(name, program=first_release()), fit(name)) for _ in range(3)]
        cells: list[object] = [name]
        for run in pairs[0]:
            cells += [run.summary["steps"], f"{run.validations()[-1][2]:.3f}"]
        cells.append(spread([old.wall_seconds / new.wall_seconds for old, new in pairs]))
        goal = pairs[0][0].validations()[-1][2]
        ratios = [seconds_to(goal, old) / seconds_to(goal, new) for old, new in pairs]
        rows.append([*cells, spread(ratios) if ratios[0] > 0 else "not reached"])
    header = ["table", "first release: steps", "NLPD", "now: steps", "NLPD"]
    header += ["times sooner: whole run", "to the first release's NLPD"]
    text = table(header, rows)

    default = fit("kin40k", "--kernel", "rbf")
    goal = default.validations()[-1][2]
    whole = fit("kin40k", "--kernel", "rbf", "--batch-size", 36_000, "--steps", 300)
    reached = next((s for s, _, nlpd in whole.validations() if nlpd <= goal + 0.02), "over 300")
    text += (
        f"\nWith an RBF kernel, the default takes {default.summary['steps']} steps to a test NLPD"
    )
    text += f" of {goal:.3f} on kin40k.\nWith all rows in each batch, it takes {reached} steps to"
    publish("performance.md", "convergence", text + " come within 0.02 of that.\n")


def stop_and_resume(data: Path, folder: Path) -> Words:
    """Stops a run in its third step, and resumes it."""
    m = 8192
    options: list[object] = ["--data", data / "kin40k_train.csv", "--out", folder / "run"]
    options += ["--inducing", m, "--batch-size", 2048, "--steps", 3, "--threads", 2, "--resume"]
    command = [str(word) for word in (harness.PROGRAM, "train", "--checkpoint-every", 2, *options)]
    job = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    while job.poll() is None and not (folder / "run" / "checkpoint.prev.h5").exists():
        time.sleep(0.1)
    time.sleep(20)
    status = Path(f"/proc/{job.pid}/status").read_text()
    peak = 1024e-6 * int(status.partition("VmHWM:")[2].split()[0])
    asked = time.perf_counter()
    job.send_signal(signal.SIGUSR1)
    assert job.wait() == 75
    delay = time.perf_counter() - asked
    peak = max(peak, harness.with_peak_memory(command, (), folder / "peak"))
    run = harness.read_run(folder / "run")
    assert run.summary["status"] == "finished" and run.summary["resumed_from_step"] == 2
    outcome = f"exits {delay:.1f} s after a stop request, and resumes"
    return [m, 2048, 3, f"{peak / 1000:.1f}", outcome]


def large_m(data: Path, folder: Path) -> None:
    rows = [stop_and_resume(data, folder)]
    options = ["--inducing", 4096, "--batch-size", 8192, "--steps", 60, "--threads", 2]
    run = harness.train(folder / "fit", data / "kin40k_train.csv", options)
    (scores,) = run.evaluate(data / "kin40k_test.csv").values()
    outcome = f"test RMSE {scores['rmse']:.4f}, NLPD {scores['nlpd']:.3f}"
    rows.append([4096, 8192, 60, f"{run.peak_mb / 1000:.1f}", outcome])
    header = ["m", "batch", "steps", "peak GB", "outcome"]
    publish("scaling.md", "large-m", table(header, rows))
