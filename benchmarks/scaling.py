"""Weak and strong scaling of the real trainer on a cluster that SimGrid's SMPI simulates."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from statistics import median

from environments import plot
from harness import (
    ONE_CORE,
    ROOT,
    Run,
    Words,
    build,
    generate,
    install,
    output,
    publish,
    read_run,
    table,
)

M, ROWS_A_RANK, STRONG_BATCH = 512, 4096, 65_536
RANKS = [1, 4, 16, 64, 256, 1024]
MOST_SIMULATED = 256  # More ranks do not fit into one machine's memory.
GROUP = 11  # the ranks that share the work on matrices of order M
ROUNDS = 3
BYTES_A_SECOND, LATENCY = 100e9 / 8, 1e-6
PLATFORM = f"""<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-{MOST_SIMULATED - 1}" speed="1Gf"
           bw="{BYTES_A_SECOND}Bps" lat="{LATENCY}s"/>
</platform>
"""


def set_up(folder: Path) -> None:
    install("libsimgrid-dev")
    compilers = ["-DCMAKE_C_COMPILER=smpicc", "-DCMAKE_CXX_COMPILER=smpicxx"]
    build("build-smpi", "-DSHARDGP_SMPI=ON", "-DSHARDGP_TESTS=OFF", *compilers)
    (folder / "cluster.xml").write_text(PLATFORM)


def simulate(folder: Path, ranks: int, options: Words, computes: bool = True) -> Run:
    """Without `computes`, computing takes no simulated time, and only the messages count."""
    simulator = [*ONE_CORE, "smpirun", "-np", ranks, "-platform", folder / "cluster.xml"]
    simulator += ["--cfg=smpi/host-speed:1Gf", "--cfg=smpi/coll-selector:ompi"]
    simulator += [f"--cfg=smpi/simulate-computation:{'yes' if computes else 'no'}"]
    program = [ROOT / "build-smpi" / "shardgp", "train", "--out", folder / "run", "--overwrite"]
    environment = ["env", "OPENBLAS_NUM_THREADS=1"]
    output([*environment, *simulator, "--log=root.thres:warning", *program, "--profile", *options])
    return read_run(folder / "run")


def ring_seconds(ranks: int) -> float:
    """An allreduce of G in a ring: 2(P − 1) messages, each over two links, of a Pth of it."""
    return 2 * (ranks - 1) * (2 * LATENCY + 4 * M * (M + 1) / ranks / BYTES_A_SECOND)


def run(folder: Path) -> None:
    set_up(folder)

    def options(batch: int, steps: int) -> Words:
        data = generate(folder, "table.h5", "borehole", max(2 * M, batch + batch // 8))
        model = ["--kernel", "rbf", "--inducing", M, "--inducing-init", "random", "--restarts", 1]
        return ["--data", data, *model, "--batch-size", batch, "--steps", steps]

    @cache
    def network(ranks: int) -> float:
        """A step's messages, which do not depend on the batch."""
        if ranks > MOST_SIMULATED:
            return network(MOST_SIMULATED) + ring_seconds(ranks) - ring_seconds(MOST_SIMULATED)
        run = simulate(folder, ranks, options(M, 2), computes=False)
        return float(run.summary["profile"]["seconds"]["allreduce"]) / 2

    @cache
    def timed(group: int, rows_a_rank: int, _round: int) -> float:
        steps = 6 + 40_000 // (group * rows_a_rank)
        return simulate(folder, group, options(group * rows_a_rank, steps)).step_seconds(after=4)

    def step(ranks: int, rows_a_rank: int, round_number: int) -> float:
        """All groups do the same work, so one of them is timed, and gets the others' messages."""
        group = min(ranks, GROUP)
        return timed(group, rows_a_rank, round_number) + max(0, network(ranks) - network(group))

    rounds = [
        {p: (step(p, ROWS_A_RANK, r), step(p, STRONG_BATCH // p, r)) for p in RANKS}
        for r in range(ROUNDS)
    ]
    weak, strong = ({p: median(times[p][k] for times in rounds) for p in RANKS} for k in (0, 1))
    report(weak, strong, {p: network(p) for p in RANKS})


def report(weak: dict[int, float], strong: dict[int, float], messages: dict[int, float]) -> None:
    efficiency = {p: weak[1] / weak[p] for p in RANKS}
    speedup = {p: strong[1] / strong[p] for p in RANKS}
    columns = [
        ("network, ms", {p: 1e3 * t for p, t in messages.items()}, ".2f"),
        ("weak: ms a step", {p: 1e3 * t for p, t in weak.items()}, ".0f"),
        ("efficiency", efficiency, ".0%"),
        ("strong: ms a step", {p: 1e3 * t for p, t in strong.items()}, ".1f"),
        ("speed-up", speedup, ".1f"),
    ]
    rows = [[p, *(format(curve[p], form) for _, curve, form in columns)] for p in RANKS]

    def panel(kind: str, curve: dict[int, float], **axes: object) -> dict[str, object]:
        return {
            "title": f"{kind} scaling (simulated)",
            "xlabel": "ranks",
            "xscale": "log",
            "lines": {"equal nodes": list(curve.items())},
            **axes,
        }

    panels = [
        panel("weak", efficiency, ylabel="efficiency", ylim=(0, 1.2)),
        panel("strong", speedup, ylabel="speed-up", yscale="log"),
    ]
    text = table(["ranks", *(name for name, _, _ in columns)], rows)
    publish("scaling.md", "simulated", text + plot("scaling", panels))


def time_to_fit(data: Path, folder: Path) -> None:
    """How much sooner 64 ranks reach the final test NLPD of one rank with the defaults."""
    set_up(folder)
    rows: list[Words] = []
    for name, steps in (("kin40k", 250), ("protein", 80)):
        given: list[object] = ["--data", data / f"{name}_train.csv", "--patience", 0]
        given += ["--validation", data / f"{name}_test.csv"]
        _, alone, goal = simulate(folder, 1, given).validations()[-1]
        many = simulate(folder, 64, [*given, "--batch-size", "scaled", "--steps", steps])
        curve = many.validations()
        step, seconds, nlpd = next((found for found in curve if found[2] <= goal), curve[-1])
        ratio = f"{alone / seconds:.1f}×" if nlpd <= goal else "not reached"
        rows.append([name, f"{goal:.3f}", f"{alone:.1f}", step, f"{seconds:.2f}", ratio])
    header = ["table", "NLPD", "one rank, s", "64 ranks: steps", "s", "sooner"]
    publish("scaling.md", "simulated-fit", table(header, rows))
