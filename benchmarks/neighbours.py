"""The nearest-neighbour GP: its accuracy, its speed beside GPBoost, and twenty million rows."""

from __future__ import annotations

import json
import time
from pathlib import Path

from environments import python
from harness import (
    ONE_CORE,
    PROGRAM,
    Words,
    generate,
    machine,
    mpirun,
    output,
    publish,
    table,
    train,
    with_peak_memory,
)

METHOD = ["--method", "neighbours"]
TABLES: dict[str, Words] = {
    "heaton_modis": [],
    "jason3": [],
    "protein": [],
    "kin40k": [],
    "pol": [],
    "argo2016": ["--target", "temp100", "--features", "lon,lat,day", "--sphere", "lon,lat"],
}
# GPBoost is several times as fast with one lengthscale, which suffices for a map.
PEER_KERNELS = {"heaton_modis": "matern", "jason3": "matern_ard", "protein": "matern_ard"}
PEER_SETTINGS = {
    "10 neighbours, tolerance 1e-4": {"neighbours": 10, "tolerance": 1e-4},
    "the same, fitted to 5,000 rows": {"neighbours": 10, "tolerance": 1e-4, "rows": 5000},
}


def quality(data: Path, folder: Path) -> None:
    rows: list[Words] = []
    for name, options in TABLES.items():
        found = []
        for seed in range(4):
            run = train(
                folder / "run", data / f"{name}_train.csv", [*METHOD, *options, "--seed", seed]
            )
            (scores,) = run.evaluate(data / f"{name}_test.csv").values()
            found.append((run.summary, scores))
        summary, scores = found[0]
        (target,) = summary["targets"].values()
        errors = [one["rmse"] for _, one in found]
        rows.append(
            [
                name,
                f"{summary['rows']:,}",
                f"`{target['kernel']}`",
                target["prediction_neighbours"],
                *(f"{scores[figure]:.4g}" for figure in ("rmse", "nlpd", "crps")),
                f"{scores['coverage95']:.3f}",
                f"{min(errors):.4g} to {max(errors):.4g}",
            ]
        )
    header = ["table", "rows", "kernel", "neighbours", "RMSE", "NLPD", "CRPS", "95% coverage"]
    publish("neighbours.md", "quality", table([*header, "RMSE over four seeds"], rows))


def our_time(training: Path, test: Path, folder: Path) -> tuple[float, float]:
    """Returns the seconds of both commands, from their files to their files, and the RMSE."""
    run = train(folder / "run", training, METHOD, ONE_CORE)
    began = time.perf_counter()
    output(
        [
            *ONE_CORE,
            PROGRAM,
            "predict",
            "--model",
            run.folder,
            "--data",
            test,
            "--out",
            folder / "p.csv",
        ]
    )
    seconds = run.wall_seconds + time.perf_counter() - began
    (scores,) = run.evaluate(test).values()
    return seconds, scores["rmse"]


def speed(data: Path, folder: Path) -> None:
    script = Path(__file__).parent / "peers" / "gpboost_vecchia.py"
    rows: list[Words] = []
    for name, kernel in PEER_KERNELS.items():
        files = data / f"{name}_train.csv", data / f"{name}_test.csv"
        seconds, rmse = our_time(*files, folder)
        rows.append([name, "**ShardGP**", f"{seconds:.1f}", f"{rmse:.4g}", ""])
        for title, settings in PEER_SETTINGS.items():
            given = json.dumps({"kernel": kernel, **settings})
            printed = output([*ONE_CORE, python("gpboost"), script, *files, given])
            peer = json.loads(printed.splitlines()[-1])
            figures = f"{peer['seconds']:.1f}", f"{peer['rmse']:.4g}"
            rows.append(["", f"GPBoost, {title}", *figures, f"{peer['seconds'] / seconds:.1f}"])
            print(rows[-1], flush=True)
    header = ["table", "program", "seconds", "RMSE", "times as long"]
    publish(
        "neighbours.md",
        "speed",
        f"{table(header, rows)}\nGPBoost {peer['version']}; {machine()}.\n",
    )


def scale(folder: Path) -> None:
    test = generate(folder, "test.h5", "ishigami", 10**6, "--seed", 1)
    rows: list[Words] = []
    for count, ranks in ((2 * 10**6, 2), (2 * 10**7, 2), (2 * 10**7, 1)):
        path = generate(folder, "table.h5", "ishigami", count)
        run = train(folder / "run", path, [*METHOD, "--features", "x1,x2"], mpirun(ranks))
        began = time.perf_counter()
        predict = [
            PROGRAM,
            "predict",
            "--model",
            run.folder,
            "--data",
            test,
            "--out",
            folder / "p.h5",
        ]
        peak = with_peak_memory(predict, mpirun(ranks), folder / "peak")
        figures = run.wall_seconds, run.peak_mb, time.perf_counter() - began, peak
        rows.append([f"{count:,}", ranks, *(f"{figure:.0f}" for figure in figures)])
        print(rows[-1], flush=True)
    header = ["rows", "ranks", "training, s", "peak MB", "a million predictions, s", "peak MB"]
    publish("neighbours.md", "scale", f"{table(header, rows)}\n{machine()}.\n")
