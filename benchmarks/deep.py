"""What depth gains and what it costs."""

from __future__ import annotations

import csv
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from statistics import median

from environments import plot, torch_variants
from harness import (
    ONE_CORE,
    PROGRAM,
    Run,
    Words,
    generate,
    machine,
    output,
    publish,
    table,
    train,
)
from peer import Peer
from speed import Case, spread

TABLES = ("kin8nm", "protein", "power", "concrete")
DEPTHS = (1, 2, 3)
SAMPLES = 2


def deep(folder: Path, source: Path, layers: int, *options: object) -> Run:
    return train(folder, source, ["--method", "deep", "--layers", layers, *options])


def read_columns(path: Path) -> dict[str, list[float]]:
    with path.open() as text:
        head, *rows = csv.reader(text)
    return {name: [round(float(row[c]), 3) for row in rows] for c, name in enumerate(head)}


def jump(folder: Path) -> str:
    known = generate(folder, "jump.csv", "jump", 500)
    test = generate(folder, "jump_test.csv", "jump", 5000, "--seed", 1)
    grid = [i / 500 for i in range(-150, 151)]
    (folder / "grid.csv").write_text("x\n" + "".join(f"{x}\n" for x in grid))
    rows = read_columns(known)
    panels = []
    for layers, name in ((1, "One layer"), (2, "Two layers")):
        run = deep(folder / "jump", known, layers)
        where = ["--data", folder / "grid.csv", "--out", folder / "curve.csv"]
        output([PROGRAM, "predict", "--model", run.folder, *where])
        curve = read_columns(folder / "curve.csv")
        panels.append(
            {
                "title": f"{name}: test NLPD {run.evaluate(test)['y']['nlpd']:.2f}",
                "xlim": (grid[0], grid[-1]),
                "ylim": (-1.8, 1.8),
                "lines": {"mean": list(zip(grid, curve["mean"], strict=True))},
                "band": (grid, curve["lower"], curve["upper"]),
                "dots": (rows["x"], rows["y"]),
            }
        )
    return plot("deep", panels).lstrip()


def quality(data: Path, folder: Path) -> None:
    def score(name: str, layers: int, *options: object) -> str:
        own = folder / f"{name}-{layers}-{len(options)}"
        run = deep(own, data / f"{name}_train.csv", layers, *options)
        (found,) = run.evaluate(data / f"{name}_test.csv").values()
        return f"{-found['nlpd']:.3f} ({found['coverage95']:.2f}; {run.summary['steps']} steps)"

    publish("deep.md", "jump", jump(folder))
    cases: dict[str, Words] = {name: [name] for name in TABLES}
    cases["kin8nm, `--inducing 100`"] = ["kin8nm", "--inducing", 100]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = {
            title: [pool.submit(score, str(name), layers, *options) for layers in DEPTHS]
            for title, (name, *options) in cases.items()
        }
    rows = [[title, *(job.result() for job in own)] for title, own in jobs.items()]
    publish("deep.md", "depth", table(["table", "one layer", "two", "three"], rows))


PREDICTIVE = "--objective predictive --kernel rbf"
OBJECTIVE_CASES = [
    f"--method deep {PREDICTIVE} --steps 8000",
    f"--method svgp {PREDICTIVE} --inducing 1024 --steps 3000 --batch-size 2048 --precision mixed",
]


def objective_line(data: Path, folder: Path, options: str) -> Words:
    run = train(folder / "run", data / "kin40k_train.csv", options.split(), ONE_CORE)
    (found,) = run.evaluate(data / "kin40k_test.csv").values()
    scores = (f"{found[name]:.3f}" for name in ("rmse", "nlpd", "coverage95"))
    return [f"`{options}`", *scores, run.summary["steps"], f"{run.wall_seconds:.0f}"]


def objectives(data: Path, folder: Path) -> None:
    header = ["options", "RMSE", "NLPD", "95% coverage", "steps", "seconds on one core"]
    lines = [objective_line(data, folder, options) for options in OBJECTIVE_CASES]
    publish("models.md", "objectives", table(header, lines))


def speed(data: Path, folder: Path) -> None:
    def step(source: Path, layers: int, *more: object) -> Run:
        shape = ["--inducing", 128, "--batch-size", 1024, "--samples", SAMPLES, "--kernel", "rbf"]
        options = ["--method", "deep", "--layers", layers, *shape, *more]
        return train(folder / "run", source, options, ONE_CORE)

    def faster(case: dict[str, object]) -> Peer:
        return min(peers, key=lambda peer: peer.ask(case, 3)["seconds"])

    # On up to 2,000 rows, each inner latent function has its own covariance, as in GPyTorch.
    whole, source = data / "kin8nm_train.csv", folder / "few.csv"
    source.write_text("".join(whole.read_text().splitlines(keepends=True)[:2001]))
    peers = [Peer("GPyTorch", variant) for variant in torch_variants()]
    rows: list[Words] = []
    for layers in (2, 3):
        case = asdict(Case("deep", source, m=128, batch=1024, work="deep"))
        cases = [case | {"layers": layers, "samples": SAMPLES, "shares": s} for s in (False, True)]
        chosen = [faster(c) for c in cases]
        rounds = [
            [
                *(step(file, layers, "--steps", 45).step_seconds() for file in (whole, source)),
                *(peer.ask(c, 5)["seconds"] for peer, c in zip(chosen, cases, strict=True)),
            ]
            for _ in range(5)
        ]
        shared, ours, *theirs = (list(times) for times in zip(*rounds, strict=True))
        ratio = min(map(median, theirs)) / median(ours)
        cells = (spread(times, 1e3) for times in (ours, *theirs))
        rows.append([layers, *cells, f"{ratio:.1f}×", spread(shared, 1e3)])
    version = peers[0].ask(cases[0])["version"]
    for peer in peers:
        peer.close()
    header = ["layers", "ShardGP, ms", f"GPyTorch {version}", "with shared Z", "faster ÷ ShardGP"]
    header.append("ShardGP with a shared covariance")
    text = f"On {machine()}.\n\n{table(header, rows)}\n"

    sizes: list[Words] = []
    for count in (10_000, 100_000, 1_000_000):
        peak = step(generate(folder, "rows.h5", "borehole", count), 2, "--steps", 10).peak_mb
        shard = count * 9 * 8 / 1e6
        sizes.append([f"{count:,}", f"{peak:.0f}", f"{shard:.0f}", f"{peak - shard:.0f}"])
    publish("deep.md", "speed", text + table(["rows", "peak MB", "the rows", "the rest"], sizes))
