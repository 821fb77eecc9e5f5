"""What it costs to call ShardGP from C++ and from Python."""

from __future__ import annotations

import json
from pathlib import Path

from environments import own_python
from harness import ONE_CORE, machine, output, publish, table, train
from speed import MEASURE, spread

ROUNDS = 5
OPTIONS = {"kernel": "rbf", "inducing": 256, "steps": 300}
# It prints the seconds of the whole fit. Importing, and reading the table, are left out.
FIT = f"""
import sys, time, numpy, shardgp
cells = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
began = time.perf_counter()
model = shardgp.Regressor(**{OPTIONS}).fit(cells[:, :-1], cells[:, -1])
print(time.perf_counter() - began, model.summary_["seconds"])
"""


def run(data: Path, folder: Path) -> None:
    source = data / "kin40k_train.csv"
    options = [word for name, value in OPTIONS.items() for word in (f"--{name}", value)]
    fit = [*ONE_CORE, *own_python(), "-c", FIT, source]
    whole, steps = [], []
    for _ in range(ROUNDS):
        command_line = train(folder / "run", source, options, ONE_CORE)
        seconds, of_steps = map(float, output(fit).split())
        whole.append(seconds / command_line.wall_seconds)
        steps.append(of_steps / command_line.summary["seconds"])
    calls = [json.loads(output([*MEASURE, "one-row", folder / "run"])) for _ in range(ROUNDS)]
    rows = [
        ["one row's mean and variance from C++, µs", spread([c["row"] for c in calls], 1e6)],
        ["the same ÷ an m × m `dgemv`", spread([c["row"] / c["dgemv"] for c in calls])],
        ["`fit` in Python ÷ the whole `train` command", spread(whole)],
        ["the same, for the steps alone", spread(steps)],
    ]
    publish("library.md", "cost", f"On {machine()}.\n\n" + table(["measure", "result"], rows))
