"""Time and memory on tables that are larger than a rank's memory. It needs 16 GB of disk."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import (
    PROGRAM,
    Run,
    Words,
    generate,
    mpirun,
    output,
    publish,
    table,
    train,
    with_peak_memory,
)

HEADER = ["table", "peak MB a rank", "ms a step", "whole job, s", "test RMSE"]
STEPS = 2000
SVGP = ["--method", "svgp", "--kernel", "rbf", "--inducing", 256, "--batch-size", 4096]


def row(name: str, run: Run, test: Path) -> Words:
    (scores,) = run.evaluate(test).values()
    step = run.summary["seconds_per_step"]
    cells = [
        name,
        f"{run.peak_mb:.0f}",
        f"{1e3 * step:.1f}",
        f"{run.wall_seconds:.0f}",
        f"{scores['rmse']:.4f}",
    ]
    print(cells, flush=True)
    return cells


@contextmanager
def cold_cache(folder: Path) -> Iterator[None]:
    """Keeps the files under `folder` out of the page cache, unnamed scratch files included."""
    done = threading.Event()

    def evict() -> None:
        while not done.wait(0.25):
            for link in Path("/proc").glob("[0-9]*/fd/*"):
                with suppress(OSError):  # The file may have been closed by now.
                    if not link.readlink().is_relative_to(folder):
                        continue
                    with link.open("rb") as file:
                        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    evicting = threading.Thread(target=evict)
    evicting.start()
    try:
        yield
    finally:
        done.set()
        evicting.join()


def streaming(folder: Path) -> None:
    test = generate(folder, "test.h5", "borehole", 20_000, "--seed", 1)
    path, options, rows = folder / "table.h5", [*SVGP, "--steps", STEPS], []
    for name, count, memory in (
        ("1e7 rows in memory", 10**7, "none"),
        ("1e7 rows", 10**7, "256M"),
        ("1e8 rows", 10**8, "256M"),
    ):
        output([*mpirun(2), PROGRAM, "generate", "borehole", "--rows", count, "--out", path])
        run = train(folder / "run", path, [*options, "--memory", memory], mpirun(2))
        rows.append(row(name if memory == "none" else f"{name}, `--memory {memory}`", run, test))
    with cold_cache(folder):
        run = train(folder / "run", path, [*options, "--memory", "256M"], mpirun(2))
    rows.append(row("the same with a cold page cache", run, test))

    wide = ["--extra-features", 85]
    generate(folder, path.name, "friedman", 500_000, *wide)
    run = train(folder / "run", path, [*SVGP, "--steps", 500, "--memory", "256M"], mpirun(2))
    test = generate(folder, test.name, "friedman", 20_000, "--seed", 1, *wide)
    rows.append(row("500,000 rows of 90 features, `--memory 256M`, 500 steps", run, test))
    publish("scaling.md", "streaming", table(HEADER, rows))


def billion(folder: Path) -> None:
    """It needs 35 GB of disk."""
    path, test = folder / "table.h5", generate(folder, "test.h5", "jump", 20_000, "--seed", 1)
    output([*mpirun(2), PROGRAM, "generate", "jump", "--rows", 10**9, "--out", path])
    options = ["--inducing", 32, "--steps", 1000, "--memory", "768M"]
    run = train(folder / "run", path, options, mpirun(2))
    publish("scaling.md", "billion", table(HEADER, [row("1e9 rows, `--memory 768M`", run, test)]))


def footprint(folder: Path) -> None:
    """Asserts that no n × m, batch × m or test × test array is ever held."""
    rows: list[Words] = []
    few = generate(folder, "few.h5", "borehole", 100)
    tiny = train(folder / "run", few, ["--inducing", 2, "--steps", 1]).folder
    command: Words = [PROGRAM, "predict", "--model", tiny, "--data", few, "--out", folder / "p.h5"]
    program_mb = with_peak_memory(command, [], folder / "peak")
    rows.append(["the program and its libraries", 0, f"{program_mb:.0f}", ""])

    def check(name: str, peak: float, held_mb: float, m: int, avoided_mb: float) -> None:
        # Reading and writing hold 8 MB of buffers, and the allocator may keep twice as much again.
        # After training, the check for fine structure holds four copies of a sample of 2¹⁹ cells.
        sample_mb = 4 * 8e-6 * 2**19 if held_mb else 0
        allowed = program_mb + 3 * 8 + sample_mb + held_mb + 12 * 8e-6 * m * (m + 128)
        assert peak < allowed < avoided_mb, f"{name} took {peak:.0f} MB"
        rows.append([name, f"{held_mb:.0f}", f"{peak:.0f}", f"{avoided_mb:.0f}"])

    path = generate(folder, "table.h5", "borehole", 820_000, "--extra-features", 1)
    shard = 820_000 * 10 * 8e-6
    options = ["--inducing", 512, "--batch-size", 100_000, "--steps", 2]
    check(
        "`svgp`, m=512, batch 100,000",
        train(folder / "run", path, options).peak_mb,
        shard,
        512,
        410,
    )
    run = train(folder / "run", path, ["--method", "sgpr", "--inducing", 50, "--steps", 2])
    check("`sgpr`, m=50", run.peak_mb, shard, 50, 820_000 * 50 * 8e-6)
    generate(folder, path.name, "borehole", 1_000_000, "--extra-features", 1)
    predict = [PROGRAM, "predict", "--model", run.folder, "--data", path, "--out", folder / "p.h5"]
    check(
        "`predict` of a million rows, m=50",
        with_peak_memory(predict, [], folder / "peak"),
        0,
        50,
        400,
    )
    publish(
        "scaling.md",
        "footprint",
        table(["work", "shard, MB", "peak, MB", "one rows × m array would be, MB"], rows),
    )
