"""Default training on public tables, against GPflow's results and published ones."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, pstdev

from harness import Words, mpirun, publish, table, train


@dataclass(frozen=True)
class Baseline:
    """GPflow 2.9.2 with an RBF kernel. docs/accuracy.md gives its other settings."""

    options: str
    figure: float  # RMSE, or accuracy for a classifier
    nlpd: float


SVGP = "--method svgp --inducing 256"
SGPR = "--inducing 100"
GPFLOW = {
    "kin40k": Baseline(SVGP, 0.2382, 0.039),
    "protein": Baseline(SVGP, 4.500, 2.922),
    "airline": Baseline(SVGP, 37.32, 5.036),
    "satellite": Baseline("--inducing 128 --likelihood softmax", 0.90, 0.265),
    "bike_hourly": Baseline("--inducing 128 --likelihood poisson", 46.3, 5.70),
    "htru2": Baseline("--inducing 128 --likelihood bernoulli", 0.982, 0.066),
    "naval": Baseline(SGPR, 2.15e-5, -9.135),
    "kin8nm": Baseline(SGPR, 0.0835, -1.040),
    "power": Baseline(SGPR, 4.078, 2.825),
    "concrete": Baseline(SGPR, 5.730, 3.162),
}
# The last four columns, with RMSE as a share of the training rows' standard deviation.
AUTOINJECTOR = [(0.206, -5.749), (0.0119, -0.407), (0.0349, 8.294), (0.0178, 5.812)]


def verdict(ours: dict[str, float], figure: float, nlpd: float) -> list[object]:
    classes = "accuracy" in ours
    got = ours["accuracy" if classes else "rmse"]
    shortfall = (figure - got) / 0.005 if classes else (got / figure - 1) / 0.01
    worst = max(shortfall, (ours["nlpd"] - nlpd) / 0.01)
    word = "better" if worst <= 0 else "matched" if worst <= 1 else "**missed**"
    coverage = "" if classes else f"{ours['coverage95']:.3f}"
    return [f"{got:.4g}", f"{figure:.4g}", f"{ours['nlpd']:.3f}", f"{nlpd:.3f}", coverage, word]


def compare(name: str, data: Path, folder: Path) -> list[Words]:
    baseline = GPFLOW[name]
    launcher = mpirun(2) if baseline.options == SVGP else []
    options = ["--kernel", "rbf", *baseline.options.split()]
    run = train(folder / name, data / f"{name}_train.csv", options, launcher)
    (scores,) = run.evaluate(data / f"{name}_test.csv").values()
    row = [
        name,
        run.summary["method"],
        run.summary["inducing"],
        run.summary["steps"],
        *verdict(scores, baseline.figure, baseline.nlpd),
    ]
    print(row, f"{run.wall_seconds:.0f} s", flush=True)
    return [row]


def autoinjector(data: Path, folder: Path) -> list[Words]:
    source = data / "autoinjector_train.csv"
    run = train(
        folder / "autoinjector",
        source,
        ["--kernel", "rbf", "--inducing", 128, "--target", "11,12,13,14"],
    )
    cells = [line.split(",") for line in source.read_text().splitlines()[1:]]
    rows: list[Words] = []
    for k, (name, scores) in enumerate(run.evaluate(data / "autoinjector_test.csv").items()):
        scores["rmse"] /= pstdev(float(row[10 + k]) for row in cells)
        steps = run.summary["targets"][name]["steps"]
        rows.append(
            [
                f"autoinjector, target {k + 1}",
                run.summary["method"],
                128,
                steps,
                *verdict(scores, *AUTOINJECTOR[k]),
            ]
        )
    return rows


def part(source: Path, path: Path, rows: list[int] | range) -> Path:
    head, *body = source.read_text().splitlines()
    path.write_text("\n".join([head, *(body[i] for i in rows)]) + "\n")
    return path


def snelson(data: Path, folder: Path) -> list[Words]:
    source = data / "snelson.csv"
    points = [tuple(map(float, line.split(","))) for line in source.read_text().splitlines()[1:]]
    centre = mean(y for _, y in points)
    centred = folder / "centred.csv"
    centred.write_text("x,y\n" + "".join(f"{x},{y - centre}\n" for x, y in points))

    def fit(path: Path, *options: object) -> tuple[float, float, float, float]:
        kernel = [] if "--kernel" in options else ["--kernel", "rbf"]
        run = train(folder / "snelson", path, ["--mean", "zero", *kernel, *options])
        found = run.summary["targets"]["y"]["hyperparameters"]
        return (
            run.summary["objective"],
            found["kernel.variance"],
            found["kernel.lengthscale"][0],
            found["likelihood.variance"],
        )

    rows: list[Words] = [
        [
            "Titsias 2009: exact log marginal likelihood",
            "-55.5647",
            f"{fit(centred, '--method', 'exact')[0]:.4f}",
        ],
        ["the bound at m=15", "-55.5708", f"{fit(centred, '--inducing', 15)[0]:.4f}"],
    ]
    quarter = part(source, folder / "quarter.csv", range(0, len(points), 4))
    plain = ["--restarts", 1, "--priors", "none"]
    value, variance, length, noise = fit(quarter, "--method", "exact", *plain)
    start = [
        *plain,
        "--inducing-file",
        quarter,
        "--kernel",
        f"rbf(variance={variance}, lengthscale={length})",
        "--likelihood",
        f"gaussian(variance={noise})",
    ]
    vfe, fitc = (fit(quarter, "--method", method, *start) for method in ("sgpr", "fitc"))
    longer = fit(quarter, "--method", "fitc", "--steps", 20_000, *start)
    rows += [
        [
            "GPflow's docs, every fourth row: exact value, noise",
            "-23.9667, 0.0743",
            f"{value:.4f}, {noise:.4f}",
        ],
        ["`sgpr` from that optimum and Z = X", "the same", f"{vfe[0]:.4f}, {vfe[3]:.4f}"],
        ["`fitc` from there, default stopping rule: noise", "", f"{fitc[3]:.4f}"],
        ["`fitc` with their limit of 20,000 steps: noise", "about 0.019", f"{longer[3]:.4f}"],
    ]
    (folder / "z.csv").write_text("x\n1\n1.7\n2.55\n4.55\n5.15\n")
    for bound, published in (("standard", "0.087, 0.435, 0.126"), ("tight", "0.107, 0.430, 0.115")):
        found = fit(source, "--inducing-file", folder / "z.csv", "--bound", bound)[1:]
        rows.append(
            [
                f"Bui et al. 2025, m=5, {bound} bound: variance, lengthscale, noise",
                published,
                ", ".join(f"{v:.3f}" for v in found),
            ]
        )
    return rows


def right_models(data: Path, folder: Path) -> list[Words]:
    def score(training: Path, test: Path, figure: str, *options: object) -> float:
        (scores,) = train(folder / "right", training, options).evaluate(test).values()
        return scores[figure]

    def bike(likelihood: str) -> float:
        options = ["--inducing", 128, "--kernel", "rbf", "--likelihood", likelihood]
        return score(
            data / "bike_hourly_train.csv", data / "bike_hourly_test.csv", "nlpd", *options
        )

    def mcycle(likelihood: str) -> float:
        source = data / "mcycle.csv"
        count = len(source.read_text().splitlines()) - 1
        folds = []
        for fold in range(5):
            training = part(
                source, folder / "fold_train.csv", [i for i in range(count) if i % 5 != fold]
            )
            test = part(source, folder / "fold_test.csv", range(fold, count, 5))
            folds.append(score(training, test, "nlpd", "--likelihood", likelihood))
        return mean(folds)

    source = data / "mauna_loa_co2.csv"
    years = [float(line.split(",")[0]) for line in source.read_text().splitlines()[1:]]
    cut = sum(year <= years[-1] - 10 for year in years)
    past = part(source, folder / "past.csv", range(cut))
    future = part(source, folder / "future.csv", range(cut, len(years)))
    seasonal = Path(__file__).parent.parent / "configs" / "seasonal.ini"
    results = [
        (
            "bike_hourly, NLPD",
            "`poisson`",
            bike("poisson"),
            "`negative-binomial`",
            bike("negative-binomial"),
        ),
        (
            "mcycle, NLPD over five folds",
            "`gaussian`",
            mcycle("gaussian"),
            "`heteroscedastic`",
            mcycle("heteroscedastic"),
        ),
        (
            "Mauna Loa CO₂, RMSE of the last ten years in ppm",
            "`rbf`",
            score(past, future, "rmse", "--kernel", "rbf"),
            "`configs/seasonal.ini`",
            score(past, future, "rmse", "--config", seasonal),
        ),
    ]
    return [
        [task, f"{plain}: {a:.3f}", f"{right}: {b:.3f}"] for task, plain, a, right, b in results
    ]


def precisions(data: Path, folder: Path) -> list[Words]:
    def nlpd(precision: str) -> float:
        options = [
            "--kernel",
            "rbf",
            "--inducing",
            512,
            "--batch-size",
            4096,
            "--steps",
            300,
            "--precision",
            precision,
        ]
        run = train(folder / precision, data / "kin40k_train.csv", options)
        return run.evaluate(data / "kin40k_test.csv")["y"]["nlpd"]

    return [[precision, f"{nlpd(precision):.4f}"] for precision in ("double", "mixed")]


def run(data: Path, folder: Path) -> None:
    publish(
        "accuracy.md",
        "snelson",
        table(["source and setting", "published", "ShardGP"], snelson(data, folder)),
    )
    rows = [
        row
        for name in GPFLOW
        if GPFLOW[name].options == SVGP
        for row in compare(name, data, folder)
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:  # nothing here is timed
        last = pool.submit(autoinjector, data, folder)
        models = pool.submit(right_models, data, folder)
        others = [
            pool.submit(compare, name, data, folder)
            for name in GPFLOW
            if GPFLOW[name].options != SVGP
        ]
        both = pool.submit(precisions, data, folder)
    rows += [row for job in [*others, last] for row in job.result()]
    header = [
        "table",
        "method",
        "m",
        "steps",
        "RMSE or accuracy",
        "GPflow's",
        "NLPD",
        "GPflow's",
        "95% coverage",
        "verdict",
    ]
    publish("accuracy.md", "gpflow", table(header, rows))
    publish(
        "accuracy.md", "models", table(["task", "plain model", "suitable model"], models.result())
    )
    publish("accuracy.md", "precision", table(["`--precision`", "test NLPD"], both.result()))
