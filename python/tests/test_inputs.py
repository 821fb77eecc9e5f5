"""Frames and arrays of every kind give the model that the same values give in pandas."""

import datetime
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import shardgp
from shardgp import Classifier, Regressor

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*rows of the data have missing values")

SMALL = {"inducing": 8, "steps": 3}
DAYS = np.datetime64("2024-01-01") + np.arange(150)


@pytest.fixture
def mixed(data):
    X, y = data
    X = X.assign(
        site=pd.Categorical(np.resize(["north", "south", "east"], len(X))),
        shift=np.resize(["day", "night"], len(X)),
        day=DAYS.astype(object),
        when=pd.date_range("2024-03-01", periods=len(X), freq="7h", tz="Asia/Tokyo"),
        count=pd.array(np.arange(len(X)) % 7, dtype="Int64"),
        lit=pd.array(X.a > 0, dtype="boolean"),
    )
    return X, y + (X.site == "south") + np.arange(len(X)) / 100


def arrow_backed(frame):
    return pa.Table.from_pandas(frame).to_pandas(types_mapper=pd.ArrowDtype)


KINDS = [pl.from_pandas, pa.Table.from_pandas, pa.RecordBatch.from_pandas, arrow_backed]


@pytest.mark.parametrize("convert", KINDS)
def test_frames_are_matched_by_name(mixed, convert):
    X, y = mixed
    for i, name in enumerate(X.columns):
        X[name] = X[name].mask(X.index == i)
    reference = Regressor(**SMALL, drop_missing=True).fit(X, y)
    expected = reference.predict(X)
    assert_array_equal(np.isnan(expected), X.index < X.shape[1])
    model = Regressor(**SMALL, drop_missing=True).fit(convert(X), y)
    assert_array_equal(model.feature_names_in_, X.columns)
    turned = X.iloc[:, ::-1].assign(unused=[[1]] * len(X))
    for fitted, rows in [(model, convert(turned)), (model, X), (reference, convert(turned))]:
        assert_allclose(fitted.predict(rows), expected, atol=1e-9)


@pytest.mark.parametrize("convert", KINDS[:2])
def test_targets_keep_their_names_and_are_matched_by_them(data, convert):
    X, y = data
    both = pd.DataFrame({"height": y, "depth": X.c - y})
    model = Regressor(**SMALL).fit(X, convert(both))
    assert model.evaluate(X, convert(both.iloc[:, ::-1])) == model.evaluate(X, both)
    assert model.score(X, convert(both.iloc[:, ::-1])) == model.score(X, both.to_numpy())
    labels = pd.DataFrame({"kind": pd.Categorical(np.where(y > 0, "up", "down"))})
    classifier = Classifier(**SMALL).fit(X, convert(labels)["kind"])
    assert_array_equal(classifier.classes_, ["down", "up"])


def test_a_structured_array_is_a_frame(data):
    X, y = data
    model = Regressor(**SMALL).fit(X.to_records(index=False), y)
    assert_array_equal(model.predict(X.iloc[:, ::-1]), Regressor(**SMALL).fit(X, y).predict(X))


def test_dates_and_categories_need_no_pandas(python):
    Path("script.py").write_text(
        """
import sys
sys.modules["pandas"] = sys.modules["pyarrow"] = None
import numpy as np, polars as pl, shardgp
days = np.datetime64("2024-01-01") + np.arange(30)
X = pl.DataFrame({"day": days, "site": pl.Series(["a", "b"] * 15, dtype=pl.Categorical)})
model = shardgp.Regressor(steps=3).fit(X, np.arange(30))
print(round(model.predict([["2024-01-11", "a"]])[0]))
"""
    )
    assert python("script.py").strip() == "10"


def test_dates_of_any_unit_are_the_same_dates(data):
    _, y = data
    days = DAYS[:, np.newaxis]
    model = Regressor(**SMALL).fit(days.astype("datetime64[ns]"), y)
    expected = Regressor(**SMALL).fit(pd.DataFrame(days), y).predict(pd.DataFrame(days))
    for kind in ("datetime64[D]", "datetime64[h]", "datetime64[ms]", object, str):
        assert_allclose(model.predict(days.astype(kind)), expected, atol=1e-9)
    assert_allclose(model.predict(np.array([["2024-02"]], "datetime64[M]")), expected[31])
    assert_allclose(model.predict([[datetime.date(2024, 2, 1)]]), expected[31])
    assert_allclose(model.predict(pd.DataFrame(["20240201"])), expected[31])

    durations = days - days[0]
    model = Regressor(**SMALL).fit(durations.astype("timedelta64[ns]"), y)
    assert_allclose(model.predict(durations), expected, atol=1e-6)


def test_a_model_of_numbers_warns_of_dates(data):
    days = DAYS[:, np.newaxis]
    model = Regressor(**SMALL).fit(days.astype(float), data[1])
    with pytest.warns(UserWarning, match="trained on numbers"):
        assert_array_equal(model.predict(days), model.predict(days.astype(float)))


def test_a_mask_marks_missing_values(data):
    X, y = (part.to_numpy() for part in data)
    X = np.ma.masked_array(np.round(9 * X).astype(int), np.arange(X.size).reshape(X.shape) == 4)
    labels = np.ma.masked_array(np.where(y > 0, "up", "down"), np.arange(len(y)) == 7)
    for kind, target in [(Regressor, np.ma.masked_array(y, labels.mask)), (Classifier, labels)]:
        with pytest.raises(ValueError, match="row 1 .*missing"):
            kind(**SMALL).fit(X, target.data)
        with pytest.raises(ValueError, match="row 7 .*missing"):
            kind(**SMALL).fit(X.data, target)
        model = kind(**SMALL, drop_missing=True).fit(X, target)
        assert model.summary_["dropped_rows"] == model.evaluate(X, target)["dropped_rows"] == 2
        assert_array_equal(np.flatnonzero(pd.isna(model.predict(X))), [1])


def test_text_is_read_as_in_a_file(data, command):
    X, y = data
    X = X.assign(day=DAYS.astype(str), b=X.b.astype(str).mask(X.index == 3, "MM"))
    X.join(y).to_csv("t.csv", index=False)
    command("train --data t.csv --out run --inducing 8 --steps 3 --missing MM --drop-missing")
    model = Regressor(**SMALL, missing="MM", drop_missing=True).fit(X, y)
    expected = shardgp.load("run").set_params(drop_missing=True).predict(X.assign(day=DAYS))
    assert np.isnan(expected).sum() == 1
    assert_allclose(model.predict(X), expected, atol=1e-9)


def test_a_model_remembers_how_its_dates_were_written(data, command):
    X, y = data
    written = X.assign(day=pd.DatetimeIndex(DAYS).strftime("%d/%m/%Y"))
    written.join(y).to_csv("t.csv", index=False)
    command("train --data t.csv --out run --inducing 8 --steps 3 --date-format %d/%m/%Y")
    model = shardgp.load("run")
    assert_allclose(model.predict(written), model.predict(X.assign(day=DAYS)), atol=1e-9)


def test_names_are_no_category_unless_declared(data):
    X, y = data
    named = X.assign(id=[f"id{i}" for i in range(len(X))])
    with pytest.raises(ValueError, match="'id'.*150 different words.*ignore"):
        Regressor(**SMALL).fit(named, y)
    with pytest.raises(ValueError, match="'id'.*cannot be read safely"):
        Regressor(**SMALL).fit(X.assign(id=pd.DatetimeIndex(DAYS).strftime("%d/%m/%Y")), y)
    assert Regressor(**SMALL, ignore="id").fit(named, y).summary_["features"] == ["a", "b", "c"]
    for model in (
        Regressor(**SMALL, categorical="id").fit(named, y),
        Regressor(**SMALL).fit(named.astype({"id": "category"}), y),
    ):
        assert len(model._model.inputs()[3].levels) == 150


@pytest.mark.parametrize(
    "levels", [["1", "2", "3+"], ["5 kg", "10 kg"], ["NA", "ZA"], [f"{i:05}" for i in range(30)]]
)
def test_text_that_repeats_stays_a_category(data, levels):
    X, y = data
    X = X.assign(kind=np.resize(levels, len(X)))
    model = Regressor(**SMALL).fit(X, y)
    assert len(model._model.inputs()[3].levels) == len(levels)
    assert np.isfinite(model.predict(X)).all()


@pytest.mark.parametrize("values", [[True, False], list(DAYS[:3]), [1.5, 2]])
def test_any_column_may_be_declared_a_category(data, values):
    X, y = data
    X = X.assign(kind=np.resize(values, len(X)))
    found = Regressor(**SMALL, categorical="kind").fit(X, y).predict(X)
    X = X.astype({"kind": "category"})
    assert_allclose(found, Regressor(**SMALL).fit(X, y).predict(X), atol=1e-6)


def test_levels_are_told_apart_as_in_a_file(data):
    X, y = data
    X = X.assign(id=2**60 + np.arange(len(X)) % 2, town=np.resize(["Z\u00fcrich", "Bern"], len(X)))
    model = Regressor(**SMALL, categorical="id").fit(X, y)
    assert [len(column.levels) for column in model._model.inputs()[3:]] == [2, 2]
    assert_array_equal(model.predict(X.assign(town=X.town.str.normalize("NFD"))), model.predict(X))


def test_a_model_that_took_dates_for_levels_still_predicts(data):
    X, y = data
    X = X.assign(day=DAYS.astype(str))
    model = Regressor(**SMALL, categorical="day").fit(X, y)
    expected = model.predict(X)
    assert_array_equal(
        pickle.loads(pickle.dumps(model.set_params(categorical=None))).predict(X), expected
    )
    assert model.fit(X, y).summary_["dates"] == ["day"]


def test_a_pickle_of_the_first_release_opens_whole():
    folder = Path(__file__).parents[2] / "tests/formats/1"
    added = {"random_state", "impute", "allow_unseen", "weights", "offset"}
    names = ["x", "site", "day"]
    state = {
        name: value
        for name, value in Regressor(inducing=4).get_params().items()
        if name not in added
    }
    state |= {"_model": (folder / "exact.model.h5").read_bytes(), "_targets": [0], "_names": names}
    state |= {"n_features_in_": 3, "feature_names_in_": np.array(names, object), "summary_": {}}
    old = Regressor.__new__(Regressor)
    old.__setstate__(state)
    assert repr(old) == repr(clone(old)) == "Regressor(inducing=4)"
    rows = pd.read_csv(folder / "new.csv")
    for model in (old, pickle.loads(pickle.dumps(old))):
        assert_allclose(model.predict(rows), pd.read_csv(folder / "exact.expected.csv")["mean"])
    assert old.set_params(steps=1, inducing=None).fit(rows[names], rows.y).summary_["rows"] == 5
