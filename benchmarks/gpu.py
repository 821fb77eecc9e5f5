#!/usr/bin/env python3
"""Times a step on one GPU beside GPyTorch's, and writes the table into docs/gpu.md."""

from __future__ import annotations

import argparse
import importlib.util
import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

import harness
from environments import python
from harness import WORK, Words, output, publish, read_run, table
from speed import spread

SHAPES = [(1024, 16_384), (4096, 65_536)]
ROUNDS = 3


def compare(m: int, batch: int, device: str, folder: Path) -> tuple[Words, str]:
    data = folder / "table.csv"
    output([harness.PROGRAM, "generate", "borehole", "--rows", 3 * batch, "--out", data])
    command: list[object] = [harness.PROGRAM, "train", "--data", data, "--out", folder / "run"]
    command += ["--overwrite", "--device", "cuda", "--kernel", "rbf", "--inducing", m]
    command += ["--inducing-init", "random", "--restarts", 1, "--batch-size", batch, "--steps", 15]
    command += ["--threads", min(8, len(os.sched_getaffinity(0)))]
    case = {"table": str(data), "m": m, "batch": batch, "kernel": "rbf", "likelihood": "gaussian"}
    interpreter = sys.executable if importlib.util.find_spec("gpytorch") else python("gpytorch")
    script = Path(__file__).parent / "peers" / "gpytorch_on_gpu.py"

    ours, replies = [], []
    for _ in range(ROUNDS):
        output(command)
        ours.append(read_run(folder / "run").step_seconds())
        request = json.dumps(case | {"device": device})
        replies.append(json.loads(output([interpreter, script, request])))
    theirs = [[reply["steps"][name] for reply in replies] for name in replies[0]["steps"]]
    ratio = min(map(median, theirs)) / median(ours)
    dgemm = median(reply["dgemm"] for reply in replies)
    share = (4 * m * m * batch + 4.3 * m**3) / median(ours) / dgemm
    cells = [spread(times, 1e3) for times in (ours, *theirs)]
    row = [m, batch, *cells, f"**{ratio:.1f}×**", f"{share:.0%} of {dgemm / 1e12:.3g}"]
    return row, f"On {replies[0]['card']}, with GPyTorch {replies[0]['version']}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the shardgp to time")
    parser.add_argument(
        "--rehearse",
        action="store_true",
        help="use small shapes and no GPU, and publish nothing; SHARDGP_CUDA_MODULE must name "
        "the host build",
    )
    arguments = parser.parse_args()
    harness.PROGRAM = arguments.program.resolve()
    shapes, device = ([(64, 1024)], "cpu") if arguments.rehearse else (SHAPES, "cuda")
    WORK.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        results = [compare(m, batch, device, Path(folder)) for m, batch in shapes]
    header = ["m", "batch", "ShardGP, ms", "GPyTorch", "with its large-batch strategy"]
    header += ["faster by", "share of dgemm's TFLOP/s"]
    text = f"{results[0][1]}\n\n{table(header, [row for row, _ in results])}"
    if arguments.rehearse:
        print(text)
    else:
        publish("gpu.md", "gpu", text)


if __name__ == "__main__":
    main()
