"""Scores, reports and Sobol indices from Python are those of the commands."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import shardgp
from shardgp import Classifier, Regressor


def assert_same(found, expected):
    flat = pd.json_normalize(found).iloc[0]
    wanted = pd.json_normalize(json.loads(expected)).iloc[0]
    assert set(flat.index) == set(wanted.index)
    for key, value in wanted.items():
        exact = key.endswith(("classes", "confusion", "verdict"))
        assert flat[key] == (value if exact else pytest.approx(value, rel=1e-9, abs=1e-12)), key


def test_evaluate_gives_the_commands_scores_and_a_report(data, command):
    X, y = data
    both = pd.DataFrame({"height": y, "depth": X.c - y})
    X.join(both).to_csv("t.csv", index=False)
    model = Regressor(inducing=15, steps=20).fit(X, both)
    model.save("m.h5")
    found = model.evaluate(X, both[["depth", "height"]], report=Path("r.html"))
    assert_same(found, command("evaluate --model m.h5 --data t.csv --json"))
    scores = found["targets"]["depth"]
    assert scores["rmse"] == pytest.approx(
        np.mean((model.predict(X)[:, 1] - both.depth) ** 2) ** 0.5
    )
    assert scores["verdict"] in command("evaluate --model m.h5 --data t.csv")
    assert "<svg" in Path("r.html").read_text()
    alone = shardgp.load("m.h5", target="depth").evaluate(X, both.depth)
    assert alone["targets"] == {"depth": scores}

    with pytest.raises(ValueError, match="y has 1 column,.*'height', 'depth'"):
        model.evaluate(X, y)
    with pytest.raises(ValueError, match="150 rows.* 149"):
        model.evaluate(X, both[1:])


@pytest.mark.parametrize("classes", [["low", "high", "middle"], [10, 9, 9], [True, False, False]])
def test_a_classifier_is_evaluated_on_its_labels(data, command, classes):
    X, y = data
    labels = pd.Series(np.array(classes)[np.digitize(y, [-0.3, 0.7])], name="kind")
    X.join(labels).to_csv("t.csv", index=False)
    model = Classifier(inducing=8, steps=20).fit(X, labels)
    model.save("m.h5")
    found = model.evaluate(X, labels)
    assert_same(found, command("evaluate --model m.h5 --data t.csv --json"))
    assert found["targets"]["kind"]["accuracy"] == pytest.approx(model.score(X, labels))
    with pytest.raises(ValueError, match="class 'other'"):
        model.evaluate(X[:1], ["other"])


def test_sensitivity_gives_the_commands_indices(data, command):
    X, y = data
    X = X.assign(when=pd.date_range("2024-01-01", periods=len(X), freq="6h"))
    model = Regressor(inducing=20, steps=20).fit(X, y + np.arange(len(X)) / 50)
    model.save("m.h5")
    Path("bounds.csv").write_text("input,lower,upper\na,0,0.5\nwhen,2024-01-05,2024-01-20\n")
    bounds = {"a": (0, 0.5), "when": ("2024-01-05", pd.Timestamp("2024-01-20"))}
    assert_same(
        model.sensitivity(bounds, points=256, draws=5, seed=3),
        command(
            "sensitivity --model m.h5 --bounds bounds.csv --points 256 --draws 5 --seed 3 --json"
        ),
    )
    with pytest.raises(ValueError, match="'wen'.*'when'"):
        model.sensitivity({"wen": (0, 1)})
    for ends in (1, (None, 300), (0, 1, 2), "01", ("low", "high")):
        for name in ("a", "when"):
            with pytest.raises(ValueError, match=f"'{name}' must be two.*lower, upper"):
                model.sensitivity({name: ends})
    for wrong in ([(0, 1)], [], "bounds.csv", Path("bounds.csv"), {0: (0, 1)}):
        with pytest.raises(TypeError, match="bounds must be"):
            model.sensitivity(wrong)
    with pytest.warns(UserWarning, match="beyond its training range"):
        model.sensitivity({"a": (0, 9)}, points=256, draws=2)


def test_a_category_has_no_bounds(data):
    X, y = data
    model = Regressor(inducing=5, steps=1).fit(X.assign(site=np.resize(["n", "s"], len(X))), y)
    with pytest.raises(ValueError, match="'site' is a category"):
        model.sensitivity({"site": ("n", "s")})


def test_a_report_needs_a_path_and_no_history(data):
    model = pickle.loads(pickle.dumps(Regressor(inducing=5, steps=1).fit(*data)))
    for flag in (True, False):
        with pytest.raises(TypeError, match="report must be a path"):
            model.evaluate(*data, report=flag)
    assert not list(Path().iterdir())
    model.evaluate(*data, report="r.html")
    assert "history.csv" not in Path("r.html").read_text()
