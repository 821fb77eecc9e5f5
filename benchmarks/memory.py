"""Compares the memory that a run expects to need with the peak that it reaches."""

from __future__ import annotations

import json
import random
from pathlib import Path

from harness import PROGRAM, Words, generate, mpirun, publish, table, with_peak_memory

TOLERANCE = 0.25


def classes(folder: Path, count: int, rows: int) -> Path:
    numbers = random.Random(0)
    points = [(numbers.random(), numbers.random()) for _ in range(rows)]
    path = folder / "classes.csv"
    path.write_text("a,b,y\n" + "".join(f"{a},{b},c{int(a * count)}\n" for a, b in points))
    return path


def cases(folder: Path) -> list[tuple[str, int, Words]]:
    """The name, the number of ranks and the options of each run."""
    rows = ["--data", generate(folder, "rows.h5", "borehole", 6000)]
    wide = ["--data", generate(folder, "wide.h5", "friedman", 3000, "--extra-features", 195)]
    long = ["--data", generate(folder, "long.h5", "borehole", 6_000_000)]
    labelled = ["--data", classes(folder, 50, 3000), "--likelihood", "softmax"]
    svgp, sgpr = ["--method", "svgp", "--inducing"], ["--method", "sgpr", "--inducing"]
    held = ["--holdout", 0.1]
    validated_exact = ["--method", "exact", "--holdout", 0.5]
    plain = ["--restarts", 1, "--steps"]  # After a search, L-BFGS would end too soon.
    return [
        ("`svgp`, m=1200", 1, [*rows, *svgp, 1200]),
        ("`svgp`, m=2200", 1, [*rows, *svgp, 2200]),
        ("`svgp`, m=1200, two ranks", 2, [*rows, *svgp, 1200]),
        ("`svgp`, m=1200, four threads", 1, [*rows, *svgp, 1200, "--threads", 4]),
        ("`svgp`, m=1200, `--optimizer adam`", 1, [*rows, *svgp, 1200, "--optimizer", "adam"]),
        ("`svgp`, m=1200, `--precision mixed`", 1, [*rows, *svgp, 1200, "--precision", "mixed"]),
        ("`svgp`, m=1200, `student-t`", 1, [*rows, *svgp, 1200, "--likelihood", "student-t"]),
        (
            "`svgp`, m=1000, `heteroscedastic`, `--holdout`, 101 steps",
            1,
            [*rows, *svgp, 1000, "--likelihood", "heteroscedastic", *held, "--steps", 101],
        ),
        ("`svgp`, m=700, four targets", 1, [*rows, *svgp, 700, "--target", "6,7,8,9"]),
        ("`softmax`, 50 classes, m=300", 1, [*labelled, "--inducing", 300]),
        ("`deep`, m=500, two layers", 1, [*rows, "--method", "deep", "--inducing", 500]),
        (
            "`deep`, m=256, four layers of 10",
            1,
            [*rows, "--method", "deep", "--inducing", 256, "--layers", 4, "--width", 10],
        ),
        ("`sgpr`, m=1400", 1, [*rows, *sgpr, 1400]),
        ("`fitc`, m=1400", 1, [*rows, "--method", "fitc", "--inducing", 1400]),
        ("`sgpr`, m=900, three targets", 1, [*rows, *sgpr, 900, "--target", "7,8,9"]),
        ("`sgpr`, m=400, 200 features, 45 steps", 1, [*wide, *sgpr, 400, *plain, 45]),
        ("`exact`, 6,000 rows", 1, [*rows, "--method", "exact", "--steps", 1]),
        ("`exact`, 3,000 rows, `--holdout`, 19 steps", 1, [*rows, *validated_exact, *plain, 19]),
        ("`svgp`, m=64, 6 million rows", 1, [*long, *svgp, 64]),
        (
            "the same with `--memory 600M`, 1,500 steps",
            1,
            [*long, *svgp, 64, "--memory", "600M", "--steps", 1500, "--batch-size", 4096],
        ),
    ]


def estimate(folder: Path) -> None:
    run, lines, worst = folder / "run", [], 0.0
    for name, ranks, given in cases(folder):
        options = [*given] if "--steps" in given else [*given, "--steps", 3]
        at = options.index("--steps") + 1
        cells: list[object] = [name]
        for switch in ("--overwrite", "--resume"):
            command = [
                PROGRAM,
                "train",
                "--out",
                run,
                switch,
                "--inducing-init",
                "random",
                *options,
            ]
            peak = with_peak_memory(command, mpirun(ranks) if ranks > 1 else [], folder / "peak")
            expected = json.loads((run / "summary.json").read_text())["estimated_memory"] / 1e6
            worst = max(worst, abs(expected / peak - 1))
            cells += [f"{expected:.0f}", f"{peak:.0f}", f"{expected / peak - 1:+.0%}"]
            steps = int(str(options[at]))
            options[at] = steps + (steps if "--memory" in options else 1)
        print(cells, flush=True)
        lines.append(cells)
    header = ["run", "estimate, MB", "peak, MB", "error", "resumed: estimate", "peak", "error"]
    publish("scaling.md", "estimate", table(header, lines))
    assert worst <= TOLERANCE, f"an estimate is off by {worst:.0%}"
