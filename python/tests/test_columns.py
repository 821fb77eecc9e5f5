"""Weights, offsets, imputation, unseen levels and patterns of names, beside the command line."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shardgp
from shardgp import Classifier, Regressor

pytestmark = pytest.mark.filterwarnings("error")

SMALL = {"inducing": 8, "steps": 5}


def test_all_of_them_give_the_commands_results(data, command):
    X, y = data
    X = X.assign(
        a=X.a.mask(X.index % 9 == 0),
        site=np.resize(["north", "south", None], len(X)),
        exposure=np.linspace(0, 2, len(X)),
    )
    counts = np.round(np.exp(y + X.exposure)).rename("cases")
    w = 1 + np.arange(len(X)) % 3
    X.assign(w=w, cases=counts).to_csv("t.csv", index=False)
    command(
        "train --data t.csv --out run --inducing 8 --steps 5 --likelihood poisson --impute "
        "--offset exposure --weights w"
    )
    new = X[:6].assign(site=["west", "north"] * 3, b=X.b.mask(X.index == 1))
    new.assign(cases=counts).to_csv("new.csv", index=False)
    given = "--model run --data new.csv --allow-unseen"
    command(f"predict {given} --gradient --out p.csv")
    command(f"sample {given} --draws 2 --out d.csv")
    expected, scores = pd.read_csv("p.csv"), json.loads(command(f"evaluate {given} --json"))

    options = SMALL | {"likelihood": "poisson", "impute": True, "offset": "exposure"}
    for model in (
        Regressor(**options).fit(X, counts, sample_weight=w),
        Regressor(**options, weights="w").fit(X.assign(w=w), counts),
        shardgp.load("run"),
    ):
        with pytest.raises(ValueError, match="'west'.*allow_unseen"):
            model.predict(new)
        model.set_params(allow_unseen=True)
        with pytest.warns(UserWarning) as caught:
            assert_allclose(model.predict(new.iloc[:, ::-1]), expected["mean"])
        assert [str(warning.message)[:24] for warning in caught] == [
            "3 of 6 rows have a level",
            "1 of 6 rows lacks a numb",
        ]
        with warnings.catch_warnings(action="ignore"):
            assert_allclose(model.predict_gradient(new)[:, 2], expected["mean_gradient_c"])
            assert_allclose(model.sample_y(new, 2, latent=False), pd.read_csv("d.csv"))
            assert_array_equal(model.predict_interval(new, 0.95 + 1e-12)[1], expected["upper"])
            found = model.evaluate(new, counts[:6])["targets"]["cases"]
        assert found["nlpd"] == pytest.approx(scores["targets"]["cases"]["nlpd"])
    with pytest.warns(UserWarning, match="no column 'exposure'.*offset 0"):
        rates = model.predict(X.drop(columns="exposure"))
    assert_allclose(model.predict(X), rates * np.exp(X.exposure))


def test_a_missing_offset_is_not_imputed(data):
    X, y = data
    X = X.assign(a=X.a.mask(X.index == 0), c=X.c.mask(X.index == 1))
    model = Classifier(**SMALL, offset="c", impute=True, drop_missing=True).fit(X, y > 0)
    assert_array_equal(np.isnan(model.predict_proba(X[:3])[:, 0]), [False, True, False])


def test_an_offset_goes_with_known_noise_and_may_be_an_input(data):
    X, y = data
    X = X.assign(sd=0.1, site=np.resize(["north", "south"], len(X)))
    options = {"likelihood": "gaussian(noise-sd=sd)", "offset": "c", "features": "a:c,site"}
    model = Regressor(**SMALL, **options).fit(X, y)
    assert_array_equal(model.predict(X.drop(columns="sd")), model.predict(X))
    rmse = np.mean((model.predict(X) - y) ** 2) ** 0.5
    assert model.evaluate(X, y)["targets"]["height"]["rmse"] == pytest.approx(rmse)


def test_sample_weight_is_no_input(data):
    X, y = data
    for options, features in [({}, "abc"), ({"features": "*a*,b:c", "ignore": "b"}, "ac")]:
        model = Regressor(**SMALL, **options).fit(X, y, sample_weight=2)
        assert (model.summary_["features"], model.n_features_in_) == (list(features), 3)
        assert model.predict(X.to_numpy()).shape == y.shape
    with pytest.raises(ValueError, match="not both"):
        Regressor(weights="c").fit(X, y, sample_weight=2)
    with pytest.raises(ValueError, match="row 0.*sample_weight.*negative"):
        Regressor().fit(X, y, sample_weight=-1)


def test_a_weight_equals_repeating_the_row_for_two_classes(data):
    X, y = data
    X[:6].to_csv("z.csv", index=False)
    w = np.arange(len(X)) % 4
    model = Classifier(inducing_file="z.csv", restarts=1, steps=5)
    expected = model.fit(X.loc[X.index.repeat(w)], y.repeat(w) > 0).predict_proba(X)
    assert_allclose(model.fit(X, y > 0, sample_weight=w).predict_proba(X), expected)
