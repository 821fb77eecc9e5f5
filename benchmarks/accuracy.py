"""Default training on public tables, against GPflow's results and published ones."""

from __future__ import annotations

from pathlib import Path
from statistics import mean
from typing import Any

from gpflow_results import SETTINGS, best
from harness import Words, publish, table, train

ENDINGS = {"converged": "", "time": ", time was up"}


def verdict(ours: dict[str, float], theirs: dict[str, Any]) -> list[object]:
    classes = "accuracy" in ours
    got, figure = (scores["accuracy" if classes else "rmse"] for scores in (ours, theirs))
    shortfall = (figure - got) / 0.005 if classes else (got / figure - 1) / 0.01
    gaps = [shortfall, (ours["nlpd"] - theirs["nlpd"]) / 0.01]
    word = "**worse**" if max(gaps) > 1 else "better" if min(gaps) < -1 else "matched"
    nlpds = [f"{scores['nlpd']:.3f}" for scores in (ours, theirs)]
    coverage = "" if classes else f"{ours['coverage95']:.3f}"
    return [f"{got:.4g}", f"{figure:.4g}", *nlpds, coverage, word]


def compare(name: str, data: Path, folder: Path) -> list[Words]:
    setting, source = SETTINGS[name], data / f"{name}_train.csv"
    with source.open() as lines:
        columns = lines.readline().strip().split(",")
    options = ["--kernel", "rbf", "--method", setting.method, "--inducing", setting.m]
    options += ["--likelihood", setting.likelihood]
    options += ["--target", ",".join(columns[-setting.targets :])]
    run = train(folder / name, source, options)
    rows: list[Words] = []
    for k, (target, scores) in enumerate(run.evaluate(data / f"{name}_test.csv").items()):
        optimiser, theirs = best(data, name, k)
        label = name if setting.targets == 1 else f"{name}, target {k + 1}"
        steps = run.summary["targets"][target].get("steps", run.summary["steps"])
        their_steps = f"{theirs['steps']} ({optimiser}{ENDINGS[theirs['ending']]})"
        rows.append(
            [label, setting.method, setting.m, steps, their_steps, *verdict(scores, theirs)]
        )
    print(*rows, f"{run.wall_seconds:.0f} s", flush=True)
    return rows


def against_gpflow(data: Path, folder: Path) -> None:
    rows = [row for name in SETTINGS for row in compare(name, data, folder)]
    header = ["table", "method", "m", "steps", "GPflow's", "RMSE or accuracy", "GPflow's"]
    header += ["NLPD", "GPflow's", "95% coverage", "verdict"]
    publish("accuracy.md", "gpflow", table(header, rows))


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
    against_gpflow(data, folder)
    models = table(["task", "plain model", "suitable model"], right_models(data, folder))
    publish("accuracy.md", "models", models)
    both = table(["`--precision`", "test NLPD"], precisions(data, folder))
    publish("accuracy.md", "precision", both)
