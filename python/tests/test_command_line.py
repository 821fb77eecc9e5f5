"""Python and the command line: the same options, the same models and the same files."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shardgp
from shardgp import Classifier, Regressor

# These say which files to read and how, which arrays have no use for.
ABOUT_FILES = {"config", "data", "target", "target-data", "help"}
ABOUT_FILES |= {"delimiter", "decimal", "header", "datasets"}
ABOUT_FILES |= {"comment", "skip-rows", "skip-footer", "encoding", "date-format"}


def read(path):
    return pd.read_csv(path)


def test_the_parameters_are_the_options(command):
    options = set(re.findall(r"^  (?:-h, )?--([a-z-]+)", command("train --help"), re.MULTILINE))
    everything = Regressor(**dict.fromkeys(Regressor().get_params(), "1"))
    assert set(everything._given_options()) == options - ABOUT_FILES
    only_for_numbers = Regressor().get_params().keys() - Classifier().get_params().keys()
    assert only_for_numbers == {
        "bound",
        "objective",
        "pep_alpha",
        "target_transform",
        "outputs",
        "latents",
    }


@pytest.mark.parametrize("method", ["sgpr", "svgp", "deep"])
def test_the_same_data_and_seed_give_the_same_file(data, command, method):
    X, y = data
    X.join(y).to_csv("train.csv", index=False)
    command(f"train --data train.csv --out run --method {method} --inducing 9 --steps 12 --seed 4")
    model = Regressor(method=method, inducing=9, steps=12, seed=4).fit(X, y)
    model.save("python.h5")
    assert Path("python.h5").read_bytes() == Path("run/model.h5").read_bytes()

    command("predict --model python.h5 --data train.csv --out predictions.csv")
    mean, std = shardgp.load("run", threads=2).predict(
        read("train.csv").iloc[:, ::-1], return_std=True
    )
    assert_allclose(mean, read("predictions.csv")["mean"], atol=1e-10)
    assert_allclose(std**2, read("predictions.csv")["variance"], atol=1e-10)


@pytest.mark.parametrize("classes", [["low", "high", "middle"], [10, 9, -1], ["10", "9", "x"]])
def test_classes_keep_their_labels(data, command, classes):
    X, y = data
    labels = pd.Series(np.array(classes)[np.digitize(y, [-0.3, 0.7])], name="kind")
    X.join(labels).to_csv("train.csv", index=False)
    command("train --data train.csv --out run --likelihood softmax --inducing 8 --steps 20")
    command("predict --model run --data train.csv --out predictions.csv")
    expected = read("predictions.csv")[[f"p_{label}" for label in sorted(classes)]]
    for model in (Classifier(inducing=8, steps=20).fit(X, labels), shardgp.load("run")):
        assert_array_equal(model.classes_, sorted(classes))
        assert_allclose(model.predict_proba(X), expected, atol=1e-10)


def test_categories_and_dates(data, command):
    X, y = data
    X = X.assign(
        site=pd.Categorical(np.resize(["north", "south", "east"], len(X))),
        shift=np.resize(["day", "night"], len(X)),
        when=pd.date_range("2024-01-01", periods=len(X), freq="6h"),
    )
    y = y + 2 * (X.site == "south") + np.arange(len(X)) / 100
    X.assign(height=y).to_csv("train.csv", index=False)
    command("train --data train.csv --out run --inducing 30 --steps 30")
    command("predict --model run --data train.csv --out predictions.csv")
    expected = read("predictions.csv")["mean"]

    model = Regressor(inducing=30, steps=30).fit(X, y)
    assert model.score(X, y) > 0.9
    for rows in (X, read("train.csv"), X.to_numpy()):
        assert_allclose(model.predict(rows), expected, atol=1e-9)
        assert_allclose(shardgp.load("run").predict(rows), expected, atol=1e-9)
    day = pd.Timedelta(days=1)
    later, earlier = (model.predict(X.assign(when=X.when + h * day)) for h in (0.1, -0.1))
    assert_allclose(model.predict_gradient(X)[:, 5], (later - earlier) / 0.2, atol=1e-5)
    with pytest.raises(ValueError, match="'site'.*'west'"):
        model.predict(X.assign(site="west"))


def test_known_noise_and_ignored_columns(data):
    X, y = data
    X = X.assign(sd=np.linspace(0.01, 1, len(X)), note=np.nan)
    model = Regressor(likelihood="gaussian(noise-sd=sd)", ignore=["note"], inducing=10, steps=5)
    _, std = model.fit(X, y).predict(X, return_std=True)
    _, latent = model.predict(X, return_std=True, latent=True)
    assert_allclose(std**2 - latent**2, X.sd**2, rtol=1e-8)


def test_missing_values_are_dropped_on_request(data):
    X, y = data
    X = X.assign(a=X.a.mask(X.index < 3), b=X.b.mask(X.index == 9, -99))
    model = Regressor(inducing=5, steps=1, drop_missing=True, missing=-99).fit(X, y)
    assert (model.summary_["rows"], model.summary_["dropped_rows"]) == (146, 4)
