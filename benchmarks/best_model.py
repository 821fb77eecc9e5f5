"""`--method best` and `auto` beside LightGBM, GPBoost and GPflow, on public regression tables."""

from __future__ import annotations

from pathlib import Path
from statistics import mean
from typing import Any

import gpflow_results
from harness import ONE_CORE, Words, machine, publish, table, train
from kept_results import kept

PAGE = "best.md"
TABLES = [
    "concrete",
    "kin8nm",
    "power",
    "naval",
    "pol",
    "bike_hourly",
    "jason3",
    "kin40k",
    "protein",
    "airline",
]
# These come from other splits, mostly with fewer training rows. The page gives the sources.
RECORDS = {"kin40k": ("0.048", "-2.02"), "pol": ("2.80", "2.49")}
SHORT_RUN = 30  # seconds, below which a run is repeated with three seeds

Scores = dict[str, Any]


def gpflow(data: Path, name: str) -> Scores:
    setting = gpflow_results.SETTINGS.get(name)
    if setting is not None and setting.likelihood == "gaussian":
        return gpflow_results.best(data, name)[1]
    return gpflow_results.result(data, name, "lbfgs", 0, gpflow_results.Setting("sgpr", 256))


def peers(data: Path, name: str) -> dict[str, Scores]:
    files = [data / f"{name}_{part}.csv" for part in ("train", "test")]
    found = {
        peer: kept(peer.lower(), name, "fit_table.py", [peer.lower(), *files])
        for peer in ("LightGBM", "GPBoost")
    }
    return found | {"GPflow": gpflow(data, name)}


def ours(data: Path, name: str, method: str, folder: Path) -> Scores:
    runs: list[Scores] = []
    for seed in range(3):
        options = ["--method", method, "--seed", seed]
        run = train(folder / "run", data / f"{name}_train.csv", options, ONE_CORE)
        (scores,) = run.evaluate(data / f"{name}_test.csv").values()
        runs.append(scores | {"seconds": run.wall_seconds})
        if seed == 0:
            summary = run.summary
            if run.wall_seconds > SHORT_RUN:
                break
    means = {
        key: mean(run[key] for run in runs) for key in ("rmse", "nlpd", "coverage95", "seconds")
    }
    return means | {"seeds": len(runs), "first_seconds": runs[0]["seconds"], "summary": summary}


def line(label: str, scores: Scores) -> Words:
    coverage = f"{scores['coverage95']:.3f}" if "coverage95" in scores else ""
    seconds = f"{scores['seconds']:.0f}" if "seconds" in scores else ""
    if scores.get("ending") == "time":
        seconds = f"stopped at {gpflow_results.MOST_SECONDS}"
    if scores.get("seeds", 1) > 1:
        label += f", {scores['seeds']} seeds"
    return [label, f"{scores['rmse']:.4g}", f"{scores['nlpd']:.3f}", coverage, seconds]


def compare(data: Path, name: str, folder: Path) -> tuple[list[Words], Words]:
    """Returns the table's lines of scores, and its line of verdicts."""
    theirs = peers(data, name)
    best, auto = (ours(data, name, method, folder) for method in ("best", "auto"))
    found = {"`best`": best, f"`auto`: {auto['summary']['method']}": auto, **theirs}
    lines = [["", *line(label, scores)] for label, scores in found.items()]
    lines[0][0] = f"**{name}**"
    if name in RECORDS:
        lines.append(["", "published", *RECORDS[name], "", ""])
    ranking = best["summary"]["ranking"]
    verdict = [
        name,
        ranking[0]["candidate"],
        f"{best['nlpd'] - min(own['nlpd'] for own in theirs.values()):+.3f}",
        f"{best['rmse'] / min(own['rmse'] for own in theirs.values()):.3f}",
        f"{best['nlpd'] - auto['nlpd']:+.3f}",
        f"{best['rmse'] / auto['rmse']:.3f}",
        f"{best['first_seconds']:.0f}",
        f"{best['first_seconds'] - sum(own['trial_seconds'] for own in ranking):.0f}",
    ]
    print(*lines, verdict, sep="\n", flush=True)
    return list(lines), verdict


def write(results: list[tuple[list[Words], Words]]) -> None:
    header = ["table", "winner", "NLPD less the best peer's", "RMSE over the best peer's"]
    header += ["NLPD less `auto`'s", "RMSE over `auto`'s", "seconds", "of which the winner"]
    publish(PAGE, "verdicts", table(header, [verdict for _, verdict in results]))
    scores = table(
        ["table", "program", "RMSE", "NLPD", "95% coverage", "seconds"],
        [own for lines, _ in results for own in lines],
    )
    publish(PAGE, "scores", f"On {machine()}.\n\n{scores}")


def run(data: Path, folder: Path) -> None:
    write([compare(data, name, folder) for name in TABLES])
