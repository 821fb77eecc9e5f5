"""Several targets, with empty cells and with correlations."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from shardgp import Regressor

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def related():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(60, 2))
    Y = np.sin(6 * X[:, :1]) * [1, -2] + 0.05 * rng.normal(size=(60, 2))
    return X, Y, np.where((X[:, :1] > 0.5) & [False, True], np.nan, Y)


def test_empty_cells_are_filled_from_the_other_target_and_left_out_of_scores(related):
    X, Y, gappy = related
    model = Regressor(outputs="correlated").fit(X, gappy)
    assert model.score(X, Y) > 0.98
    assert model.score(X, gappy) > 0.98
    assert model.evaluate(X, gappy)["targets"]["y2"]["rows"] == (X[:, 0] <= 0.5).sum()
    assert_allclose(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_the_covariance_between_targets_is_that_of_the_draws(related):
    X, _, gappy = related
    model = Regressor(outputs="correlated", latents=1).fit(X, gappy)
    new = X[:3] + 0.01
    covariance = model.predict_target_covariance(new, latent=True)
    assert covariance.shape == (3, 2, 2)
    # A variance from 4,000 draws has a standard error of 2.2%.
    assert_allclose([np.cov(row) for row in model.sample_y(new, 4000)], covariance, rtol=0.15)
    variances = np.diagonal(model.predict_target_covariance(new), axis1=1, axis2=2)
    assert_allclose(variances, model.predict(new, return_std=True)[1] ** 2)


def test_independent_targets_have_no_covariance_and_indices_together(related):
    X, _, gappy = related
    model = Regressor().fit(X, gappy)
    assert not model.predict_target_covariance(X[:2])[:, 0, 1].any()
    indices = model.sensitivity(points=256, draws=4)
    assert list(indices["targets"]) == ["y1", "y2"]
    assert indices["together"]["total"]["x1"] > 0.9
