"""ShardGP beside GPyTorch, GPflow and GPJax, on the same tables, shapes, precision and core."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import median

import gpflow_results
from environments import plot, torch_variants
from harness import (
    ONE_CORE,
    PROGRAM,
    Run,
    Words,
    generate,
    machine,
    mpirun,
    output,
    publish,
    table,
    train,
)
from peer import Peer, start_peers

MEASURE = [*ONE_CORE, PROGRAM.with_name("shardgp_measure")]
LIBRARIES = ["GPyTorch", "GPflow", "GPJax"]
ROUNDS = 3
PREDICTED_ROWS = 1_000_000
PEER_CHUNK = 2000  # rows that a peer predicts in one call


@dataclass(frozen=True)
class Case:
    name: str
    table: Path
    m: int = 512
    batch: int = 4096
    kernel: str = "rbf"
    likelihood: str = "gaussian"
    work: str = "step"


def spread(values: list[float], scale: float = 1) -> str:
    """The median, and half the range as a share of it."""
    middle = median(values)
    digits = max(0, 2 - math.floor(math.log10(scale * middle)))
    return f"{scale * middle:.{digits}f} ±{(max(values) - min(values)) / 2 / middle:.0%}"


def train_case(case: Case, folder: Path, extra: Words = (), launcher: Words = ONE_CORE) -> Run:
    options: list[object] = ["--inducing", case.m, "--kernel", case.kernel, "--profile", *extra]
    if case.work == "collapsed":
        return train(
            folder / "run", case.table, [*options, "--method", "sgpr", "--steps", 2], launcher
        )
    steps = 5 + max(4, round(1e10 / (case.m**2 * (case.batch + case.m) * 4) * 4))
    options += ["--likelihood", case.likelihood, "--batch-size", case.batch, "--steps", steps]
    return train(folder / "run", case.table, [*options, "--hyper-every", 1], launcher)


def seconds_of(case: Case, run: Run) -> float:
    if case.work == "collapsed":
        return float(run.summary["seconds"] * run.summary["rows"] / run.summary["rows_processed"])
    return run.step_seconds()


def our_seconds(case: Case, folder: Path) -> float:
    run = train_case(case, folder)
    if case.work != "predict":
        return seconds_of(case, run)
    command = [*MEASURE, "predict", run.folder, case.table, PREDICTED_ROWS]
    return float(json.loads(output(command))["seconds"])


def fastest_variants(case: Case, peers: list[Peer]) -> dict[Peer, float]:
    """Each library's faster variant on this case, with the time of one call."""
    trial = {peer: float(peer.ask(asdict(case))["seconds"]) for peer in peers}
    best = [min((p for p in peers if p.name == name), key=trial.__getitem__) for name in LIBRARIES]
    return {peer: trial[peer] for peer in best}


def compare(case: Case, folder: Path, peers: list[Peer]) -> list[object]:
    chosen = fastest_variants(case, peers)
    calls = PREDICTED_ROWS // PEER_CHUNK if case.work == "predict" else 1
    ours: list[float] = []
    theirs: dict[Peer, list[float]] = {peer: [] for peer in chosen}
    for _ in range(ROUNDS):
        ours.append(our_seconds(case, folder))
        for peer, once in chosen.items():
            repeats = math.ceil(0.6 / once) if calls == 1 else calls // 20
            theirs[peer].append(calls * peer.ask(asdict(case), repeats)["seconds"])
    ratio = min(median(times) for times in theirs.values()) / median(ours)
    cells = [f"{spread(times, 1e3)} ({peer.variant})" for peer, times in theirs.items()]
    print(case.name, spread(ours, 1e3), cells, flush=True)
    return [case.name, spread(ours, 1e3), *cells, f"**{ratio:.1f}×**"]


def race(
    name: str, data: Path, folder: Path, peers: list[Peer]
) -> tuple[list[object], dict[str, object]]:
    """Time to within 0.01 of the test NLPD at which GPflow's better optimiser ends."""
    goal = gpflow_results.best(data, name)[1]["nlpd"] + 0.01
    case = Case(name, data / f"{name}_train.csv", m=256, batch=1024)
    options = ["--kernel", "rbf", "--inducing", 256, "--validation", data / f"{name}_test.csv"]
    run = train(folder / "run", case.table, [*options, "--patience", 0], ONE_CORE)
    before = run.wall_seconds - float(run.history[-1]["seconds"])  # start-up and loading
    lines = {"ShardGP": [(before + seconds, nlpd) for _, seconds, nlpd in run.validations()]}
    for optimiser, work in (("adam", "step"), ("natural", "natural")):
        pace = min(peer.ask(asdict(replace(case, work=work)), 100)["seconds"] for peer in peers)
        curve = gpflow_results.result(data, name, optimiser)["nlpd_every_100_steps"]
        lines[f"GPflow, {optimiser}"] = [(100 * k * pace, v) for k, v in enumerate(curve, 1)]
    times = [next((t for t, nlpd in line if nlpd <= goal), math.inf) for line in lines.values()]
    cells = [f"{seconds:.1f}" if seconds < math.inf else "not reached" for seconds in times]
    row: list[object] = [name, f"{goal:.3f}", *cells, f"**{min(times[1:]) / times[0]:.1f}×**"]
    limits = (min(goal, lines["ShardGP"][-1][1]) - 0.03, lines["ShardGP"][0][1] + 0.15)
    lines["target"] = [(1, goal), (max(line[-1][0] for line in lines.values()), goal)]
    return row, {
        "title": name,
        "xlabel": "seconds on one core",
        "ylabel": "test NLPD",
        "xscale": "log",
        "ylim": limits,
        "lines": lines,
    }


def products() -> dict[str, float]:
    return dict(json.loads(output([*MEASURE, "products"])))


def alternate(first: Callable[[], float], second: Callable[[], float], rounds: int = 5) -> str:
    return spread([first() / second() for _ in range(rounds)])


def own_figures(main: Case, folder: Path, rounds: int) -> list[Words]:
    """What is measured against ShardGP itself, or against the processor."""

    def timer(case: Case, extra: Words = (), launcher: Words = ONE_CORE) -> Callable[[], float]:
        return lambda: seconds_of(case, train_case(case, folder, extra, launcher))

    rows: list[Words] = []
    for m in (main.m, 2 * main.m):
        case = replace(main, m=m)
        pairs = [
            (products(), train_case(case, folder).summary["profile"]["gflops"])
            for _ in range(rounds)
        ]
        rows.append(
            [
                f"row pass at m={m}, kernel included, in % of dgemm's rate",
                spread([rate / p["dgemm"] for p, rate in pairs], 100),
            ]
        )
    rows.append(
        [
            "step: double ÷ mixed",
            alternate(timer(main), timer(main, ["--precision", "mixed"]), rounds),
        ]
    )
    for name, case in (("step", main), ("collapsed bound", replace(main, work="collapsed"))):
        rows.append(
            [
                f"{name}: 1 rank ÷ 2 ranks",
                alternate(timer(case), timer(case, (), mpirun(2)), rounds),
            ]
        )
        rows.append(
            [
                f"{name}: 1 thread ÷ 2 threads",
                alternate(timer(case), timer(case, ["--threads", 2], ()), rounds),
            ]
        )

    few, many = (generate(folder, f"{n}.csv", "borehole", n) for n in (30_000, 300_000))
    small = replace(main, m=main.m // 2, table=many)
    rows.append(
        [
            "step: batch 40,960 ÷ batch 4,096",
            alternate(timer(replace(small, batch=40_960)), timer(small), min(rounds, 3)),
        ]
    )
    whole = replace(small, work="collapsed", m=main.m // 4)
    rows.append(
        [
            "collapsed bound: 300,000 rows ÷ 30,000",
            alternate(timer(whole), timer(replace(whole, table=few)), min(rounds, 3)),
        ]
    )
    for name, path in (("short", main.table), ("17-digit", many)):
        rates = [
            path.stat().st_size / json.loads(output([*MEASURE, "parse", path]))["seconds"]
            for _ in range(rounds)
        ]
        rows.append([f"CSV of {name} numbers, MB/s", spread(rates, 1e-6)])
    tiny = generate(folder, "tiny.csv", "friedman", 400)
    fits = [train(folder / "run", tiny, [], ONE_CORE).wall_seconds for _ in range(rounds)]
    rows.append(["a whole default fit of 400 rows and 5 features, seconds", spread(fits)])
    return rows


def smoke(folder: Path) -> None:
    """ShardGP's side alone, once, at a small size. It publishes nothing."""
    case = Case("smoke", generate(folder, "smoke.csv", "friedman", 6000), m=64)
    print(table(["measure", "result"], own_figures(case, folder, 1)))
    print("predicting, seconds:", our_seconds(replace(case, work="predict"), folder))


def run(data: Path, folder: Path) -> None:
    kin40k = data / "kin40k_train.csv"
    head, *body = kin40k.read_text().splitlines()
    signs = [f"{x},{int(float(y) > 0)}" for x, _, y in (line.rpartition(",") for line in body)]
    (folder / "signs.csv").write_text("\n".join([head, *signs]) + "\n")
    wide = generate(folder, "wide.csv", "friedman", 20_000, "--extra-features", 85)
    main = Case("step, m=512, batch 4096, d=8", kin40k)
    cases = [
        main,
        Case("step, m=128, batch 1024", kin40k, m=128, batch=1024),
        Case("step, m=512, batch 1024", kin40k, batch=1024),
        Case("step, m=1024, batch 4096", kin40k, m=1024),
        Case("step, d=90", wide),
        Case("step, Matérn 5/2", kin40k, kernel="matern52"),
        Case("step, Bernoulli", folder / "signs.csv", likelihood="bernoulli"),
        Case("mean and variance of a million rows", kin40k, work="predict"),
        Case("collapsed bound and gradient", kin40k, work="collapsed"),
    ]
    peers = start_peers()
    first = {peer: peer.ask(asdict(main)) for peer in peers}  # before larger cases raise the peak
    versions = {peer.name: reply["version"] for peer, reply in first.items()}
    peaks = [min(r["peak_mb"] for p, r in first.items() if p.name == name) for name in LIBRARIES]
    ours = train_case(main, folder)
    rows = [compare(case, folder, peers) for case in cases]
    rows.append(
        [
            "peak memory of the first row, MB",
            *(f"{mb:.0f}" for mb in [ours.peak_mb, *peaks]),
            f"**{min(peaks) / ours.peak_mb:.0f}×**",
        ]
    )
    header = [
        "milliseconds",
        "ShardGP",
        *(f"{n} {versions[n]}" for n in LIBRARIES),
        "fastest peer ÷ ShardGP",
    ]
    publish("performance.md", "peers", f"On {machine()}.\n\n" + table(header, rows))

    for peer in peers:
        peer.close()


def step(data: Path, folder: Path) -> None:
    """The main step beside GPyTorch's, on each BLAS, with and without a tuned allocator."""
    case = Case("main", data / "kin40k_train.csv")
    settings = [("GPyTorch", v, keeps) for v in torch_variants() for keeps in (False, True)]
    settings.append(("GPyTorch_1.14", torch_variants()[0], False))
    peers = [Peer(*setting) for setting in settings]
    versions = [peer.ask(asdict(case))["version"] for peer in peers]
    rounds = [(train_case(case, folder), [p.ask(asdict(case), 2) for p in peers]) for _ in range(5)]
    ours = [run.step_seconds() for run, _ in rounds]
    last, replies = rounds[-1]
    rows: list[Words] = [["ShardGP", spread(ours, 1e3), "", f"{last.peak_mb:.0f}"]]
    for k, (_, variant, keeps) in enumerate(settings):
        peers[k].close()
        times = [all_replies[k]["seconds"] for _, all_replies in rounds]
        name = f"GPyTorch {versions[k]}, {variant}, {'tuned' if keeps else 'default'} allocator"
        ratio = f"{median(times) / median(ours):.1f}×"
        rows.append([name, spread(times, 1e3), ratio, f"{replies[k]['peak_mb']:.0f}"])
    phases = last.summary["profile"]["seconds"]
    shares = [f"{seconds / sum(phases.values()):.1%}" for seconds in phases.values()]
    text = f"On {machine()}.\n\n" + table(["", "ms a step", "÷ ShardGP", "peak MB"], rows)
    text += "\nShardGP's time, by `--profile`:\n\n" + table(list(phases), [shares])
    rates = [products() for _ in range(3)]
    names = {"dgemm": "dgemm, 1024³", "blas_full": "tile × full: BLAS", "own_full": "own"}
    names |= {"blas_triangular": "tile × triangle: BLAS", "own_triangular": "own"}
    cells = [spread([rate[key] for rate in rates]) for key in names]
    text += "\nThe same core's matrix products, in GFLOP/s:\n\n" + table(
        list(names.values()), [cells]
    )
    publish("performance.md", "step", text)


def races(data: Path, folder: Path) -> None:
    peers = [Peer("GPflow", variant) for variant in ("graph", "xla")]
    results = [race(name, data, folder, peers) for name in ("kin40k", "protein")]
    for peer in peers:
        peer.close()
    header = ["table", "NLPD", "ShardGP, s", "GPflow with Adam", "with natural gradients", "ratio"]
    text = table(header, [row for row, _ in results])
    publish("performance.md", "race", text + plot("race", [panel for _, panel in results]))


def own(data: Path, folder: Path) -> None:
    figures = own_figures(Case("main", data / "kin40k_train.csv"), folder, 5)
    publish("performance.md", "own", table(["measure", "result"], figures))
