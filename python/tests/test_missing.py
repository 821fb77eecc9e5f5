"""With drop_missing, a row that lacks a value gets NaN, and no score counts it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_score

from shardgp import Classifier, Regressor

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*rows of the data have missing values")

DROPPING = {"inducing": 8, "steps": 5, "drop_missing": True, "missing": -99}


@pytest.fixture
def gappy(data):
    X, y = data
    return X.assign(a=X.a.mask(X.index == 0), b=X.b.mask(X.index == 2, -99)), y


def test_every_kind_of_prediction_is_nan_in_those_rows(gappy):
    X, y = gappy
    model = Regressor(**DROPPING).fit(X, y)
    for call in (
        model.predict,
        lambda x: model.predict(x, return_std=True)[1],
        lambda x: model.predict_interval(x)[0],
        lambda x: model.predict_interval(x, 0.5)[1],
        model.predict_gradient,
        lambda x: model.sample_y(x, 2),
    ):
        assert np.isnan(call(X[:4])[[0, 2]]).all()
        assert np.isnan(call(X[:1])).all()
        assert_allclose(call(X[:4])[[1, 3]], call(X.iloc[[1, 3]]), atol=1e-9)
    _, covariance = model.predict(X[:4], return_cov=True)
    assert np.isnan(covariance).sum() == 12
    assert_allclose(covariance[1::2, 1::2], model.predict(X.iloc[[1, 3]], return_cov=True)[1])
    with pytest.raises(ValueError, match="row 1 of X, 'b' is missing.*drop_missing"):
        model.set_params(drop_missing=None).predict(X[1:])


@pytest.mark.parametrize("kind", [Regressor, Classifier])
def test_scores_leave_them_out(gappy, kind):
    X, y = gappy
    y = (y if kind is Regressor else 1.0 * (y > 0)).mask(y.index == 4).mask(y.index == 5, -99)
    model = kind(**DROPPING).fit(X, y)
    whole = X.drop([0, 2, 4, 5]), y.drop([0, 2, 4, 5])
    found, expected = model.evaluate(X, y), model.evaluate(*whole)
    assert (found["rows"], found["dropped_rows"]) == (146, 4)
    assert found["targets"]["height"]["nlpd"] == pytest.approx(
        expected["targets"]["height"]["nlpd"]
    )
    assert model.score(X, y, np.ones(len(y))) == pytest.approx(model.score(*whole))
    assert np.isfinite(cross_val_score(model, X, y.fillna(0).clip(0), cv=2)).all()


def test_a_mark_may_be_for_one_column(data):
    X, y = data
    X = X.assign(k=np.arange(len(X)), m=np.arange(len(X)) - 1, site=np.resize(list("nsx"), len(X)))
    model = Regressor(**DROPPING | {"missing": ["k=1", "site=x"]}).fit(X, y)
    assert_array_equal(np.isnan(model.predict(X[:4])), [False, True, True, False])
    assert model.summary_["dropped_rows"] == 51


def test_a_class_whose_rows_are_all_dropped_has_no_probability(gappy):
    X, y = gappy
    labels = pd.Series(np.where(y > 0, "up", "down")).mask(y.index == 0, "lost").mask(y.index == 9)
    model = Classifier(**DROPPING).fit(X, labels)
    assert_array_equal(model.classes_, ["down", "lost", "up"])
    probabilities = model.predict_proba(X[:2])
    assert np.isnan(probabilities[0]).all()
    assert (probabilities[1, 1], probabilities[1].sum()) == (0, pytest.approx(1))
    assert_array_equal(pd.isna(model.predict(X[:3])), [True, False, True])
    assert model.evaluate(X, labels)["dropped_rows"] == 3


def test_marks_match_float32_and_pass_to_a_warm_start(data):
    X, y = data
    X = X.assign(b=X.b.mask(X.index < 10, -999.9)).astype(np.float32)
    first = Regressor(inducing=5, steps=1, missing={"b": -999.9}, drop_missing=True).fit(X, y)
    second = Regressor(init_from=first, steps=1, drop_missing=True).fit(X, y)
    for model in (first, second):
        assert model.summary_["dropped_rows"] == 10
        assert_array_equal(np.isnan(model.predict(X.rename(columns=str.upper))), X.index < 10)
