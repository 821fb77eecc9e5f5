"""What all benchmarks share: running the program, and writing results into the docs."""

from __future__ import annotations

import csv
import json
import os
import re
import subprocess
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build" / "shardgp"
WORK = ROOT / "build-benchmarks"
FIRST_RELEASE = "03d52b3"
ONE_CORE = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]

Words = Sequence[object]


def output(command: Words) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def shell(function: str, *arguments: str) -> None:
    """Calls a function of cmake/build.sh."""
    script = 'set -e; source "$0"; "$@"'
    output(["bash", "-c", script, ROOT / "cmake" / "build.sh", function, *arguments])


def build(folder: str, *options: str) -> None:
    shell("install_build_packages", "python3-venv", "time")
    shell("build", folder, *options)


def first_release() -> Path:
    """The program of the first release, which is built from the git history on first use."""
    home = WORK / "first-release"
    if not (home / "build" / "shardgp").exists():
        home.mkdir(exist_ok=True)
        output(["git", "-C", ROOT, "archive", "--output", home / "source.tar", FIRST_RELEASE])
        output(["tar", "-C", home, "-xf", home / "source.tar"])
        output(["cmake", "-S", home, "-B", home / "build", "-G", "Ninja"])
        output(["cmake", "--build", home / "build", "--target", "shardgp"])
    return home / "build" / "shardgp"


def install(*packages: str) -> None:
    shell("install_packages", *packages)


def mpirun(ranks: int) -> list[str]:
    return [str(ROOT / "jobs" / "local-mpirun.sh"), str(ranks)]


def generate(folder: Path, name: str, problem: str, rows: int, *options: object) -> Path:
    output([PROGRAM, "generate", problem, "--rows", rows, "--out", folder / name, *options])
    return folder / name


@dataclass(frozen=True)
class Run:
    folder: Path
    summary: dict[str, Any]
    history: list[dict[str, str]]
    wall_seconds: float
    peak_mb: float  # of the largest rank

    def step_seconds(self, after: int = 5) -> float:
        """The mean time of a step, without the first few."""
        first, last = self.history[after - 1], self.history[-1]
        steps = int(last["step"]) - int(first["step"])
        return (float(last["seconds"]) - float(first["seconds"])) / steps

    def validations(self) -> list[tuple[int, float, float]]:
        """Each validation's step, seconds of training, and NLPD."""
        return [
            (int(row["step"]), float(row["seconds"]), float(row["validation_nlpd"]))
            for row in self.history
            if row["validation_nlpd"]
        ]

    def evaluate(self, table: Path) -> dict[str, dict[str, float]]:
        text = output([PROGRAM, "evaluate", "--model", self.folder, "--data", table, "--json"])
        return dict(json.loads(text)["targets"])


def with_peak_memory(command: Words, launcher: Words, notes: Path) -> float:
    """Runs the command, and returns the peak resident memory of its largest rank in MB."""
    notes.unlink(missing_ok=True)
    output([*launcher, "/usr/bin/time", "-a", "-o", notes, "-f", "%M", *command])
    return max(int(line) for line in notes.read_text().split()) * 1024 / 1e6


def read_run(folder: Path, wall_seconds: float = 0, peak_mb: float = 0) -> Run:
    with (folder / "history.csv").open() as history:
        rows = list(csv.DictReader(history))
    summary = json.loads((folder / "summary.json").read_text())
    return Run(folder, summary, rows, wall_seconds, peak_mb)


def train(
    folder: Path, table: Path, options: Words, launcher: Words = (), program: Path | None = None
) -> Run:
    command = [
        program or PROGRAM,
        "train",
        "--data",
        table,
        "--out",
        folder,
        "--overwrite",
        *options,
    ]
    began = time.perf_counter()
    peak = with_peak_memory(command, launcher, folder.with_suffix(".peak"))
    return read_run(folder, time.perf_counter() - began, peak)


def table(header: Words, rows: Iterable[Words]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def processor() -> str:
    info = Path("/proc/cpuinfo").read_text()
    return str((re.findall(r"model name\s*: (.*)", info) or [os.uname().machine])[0])


def machine() -> str:
    built = dict(line.split(": ", 1) for line in output([PROGRAM, "--version"]).splitlines()[1:])
    blas = " ".join(built["BLAS"].split()[:2])
    return f"{processor()}, {len(os.sched_getaffinity(0))} cores, {built['vector target']}, {blas}"


def publish(page: str, name: str, text: str) -> None:
    """Replaces what stands between <!-- name --> and <!-- end --> in a page of the docs."""
    print(text, flush=True)
    path = ROOT / "docs" / page
    before, mark, rest = path.read_text().partition(f"<!-- {name} -->\n")
    path.write_text(before + mark + text + rest[rest.index("<!-- end -->") :])
