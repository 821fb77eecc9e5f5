import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shardgp
from shardgp import Regressor

BOUNDS = {"width": (1, 3), "metal": ["steel", "brass"], "cast": ("2024-01-01", "2024-03-01")}


def simulate(runs):
    days = (runs.cast - pd.Timestamp("2024-01-01")).dt.total_seconds() / 86_400
    cost = (runs.width - 1.5) ** 2 + (runs.metal == "steel") + ((days - 20) / 30) ** 2
    return pd.DataFrame({"cost": cost, "stress": 6 / runs.width})


@pytest.fixture(scope="module")
def runs():
    return shardgp.suggest(40, BOUNDS)


@pytest.fixture(scope="module")
def model(runs):
    return Regressor().fit(runs, simulate(runs))


def test_a_first_design_has_each_kind_of_input(runs):
    assert_allclose(np.sort(runs.width), np.linspace(1.025, 2.975, 40))
    assert runs.metal.value_counts().tolist() == [20, 20]
    assert runs.cast.between("2024-01-01", "2024-03-01").all()


def test_the_optimum_is_that_of_the_command(model, command):
    bounds = {"width": (1.2, 2.5), "metal": ["brass", "steel"]}
    found = model.optimize(bounds, minimize="cost", subject_to=["stress<=3"])
    assert found["inputs"]["metal"] == "brass"
    assert found["inputs"]["width"] == pytest.approx(2, abs=0.02)
    assert abs(pd.Timestamp(found["inputs"]["cast"]) - pd.Timestamp("2024-01-21")).days < 2
    model.save("m.h5")
    Path("b.csv").write_text("input,lower,upper\nwidth,1.2,2.5\nmetal,brass|steel,\n")
    line = "optimize --model m.h5 --bounds b.csv --minimize cost --subject-to stress<=3 --json"
    assert found == json.loads(command(line))


def test_distributions_are_those_of_the_command(model, command):
    inputs = {"width": ("normal", 2, 0.1), "metal": "brass", "cast": ("normal", "2024-02-01", 3)}
    model.save("m.h5")
    Path("i.csv").write_text(
        "input,distribution,a,b\nwidth,normal,2,0.1\nmetal,fixed,brass,\ncast,normal,2024-02-01,3\n"
    )
    found = model.propagate(inputs, limit="stress<=3", draws=40)
    assert found["failure_probability"] == pytest.approx(0.5, abs=0.02)
    line = "propagate --model m.h5 --inputs i.csv --limit stress<=3 --draws 40 --json"
    assert found == json.loads(command(line))
    line = "sensitivity --model m.h5 --inputs i.csv --points 256 --draws 4 --json"
    assert model.sensitivity(inputs=inputs, points=256, draws=4) == json.loads(command(line))


def test_suggestions_can_be_run_and_added(model, runs):
    more = model.suggest(3)
    assert more.dtypes.tolist() == runs.dtypes.tolist()
    updated = pickle.loads(pickle.dumps(model.update(more, simulate(more))))
    assert (model.summary_["rows"], updated.summary_["rows"]) == (40, 43)
    before, after = (own.predict(more, return_std=True, latent=True)[1] for own in (model, updated))
    assert (after < before).all()
    with pytest.warns(UserWarning, match="disagree"):
        model.update(more, simulate(more) + 5)


def test_candidates_come_back_as_they_were_given(model, runs):
    candidates = pd.concat([runs, shardgp.suggest(5, BOUNDS, seed=1)], ignore_index=True)
    with pytest.warns(UserWarning, match="only 5 of the 7"):
        chosen = model.suggest(7, candidates=candidates.assign(name=candidates.index))
    assert sorted(chosen.index) == sorted(chosen.name) == [40, 41, 42, 43, 44]


def test_a_model_of_arrays_suggests_arrays(data):
    X, y = (part.to_numpy() for part in data)
    chosen = Regressor(steps=10).fit(X, y).suggest(4, {"x3": (0, 0)}, maximize="y")
    assert chosen.shape == (4, 3)
    assert_array_equal(chosen[:, 2], 0)


def test_a_weight_counts_as_copies_in_an_update(data):
    X, y = data
    model = Regressor(inducing=10, steps=5).fit(X[:100], y[:100], sample_weight=2)
    twice = model.update(X[100:], y[100:]).update(X[100:], y[100:])
    once = model.update(X[100:], y[100:], sample_weight=2)
    assert_allclose(once.predict(X, return_std=True), twice.predict(X, return_std=True), atol=1e-9)


def test_bad_arguments_are_named(model, runs):
    for call, words in (
        (lambda: model.propagate({"width": ("weibull", 1, 2)}), "'weibull' is not a known"),
        (lambda: model.propagate({"width": (1, 2)}), "distribution of 'width' must be"),
        (lambda: model.optimize({"metal": ["gold"]}, minimize="cost"), "'gold' is not a level"),
        (lambda: model.optimize(minimize="cost", subject_to="stress<=1"), "no design"),
        (lambda: model.suggest(1, {"width": (1, 2)}, candidates=runs), "not both"),
        (lambda: model.update(runs, simulate(runs), sample_weight=2), "without weights"),
        (lambda: shardgp.suggest(3, {}), "at least one input"),
    ):
        with pytest.raises(ValueError, match=words):
            call()
