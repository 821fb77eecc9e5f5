import os
import pickle
import signal
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

import shardgp
from shardgp import Classifier, Regressor

FIXED_AT_Z = {"fix": ["kernel", "likelihood", "inducing"], "inducing_file": "z.csv", "steps": 5}


def expected_failures(_estimator):
    reason = (
        "the check shuffles the rows and demands 1e-7, but the search for a start, softmax's Monte "
        "Carlo draws and the first inducing points depend on the rows' positions"
    )
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@pytest.mark.filterwarnings("ignore:.*far outside the training inputs")
@parametrize_with_checks(
    [Regressor(inducing=10, steps=20), Classifier(inducing=8, steps=30)],
    expected_failed_checks=expected_failures,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


# The exact GP's default lengthscale starts from the number of rows, which repeating them changes.
@pytest.mark.filterwarnings("ignore:.*far outside the training inputs")
@pytest.mark.parametrize(
    "estimator",
    [
        Regressor(method="exact", kernel="rbf(lengthscale=2)", steps=5),
        Regressor(method="sgpr", inducing_file="z.csv", restarts=1, steps=5),
        Regressor(method="svgp", inducing_file="z.csv", restarts=1, steps=5),
    ],
)
def test_a_weight_equals_repeating_the_row_from_the_same_start(estimator):
    z = np.random.default_rng(0).uniform(size=(6, 30))
    pd.DataFrame(z, columns=[f"x{i + 1}" for i in range(30)]).to_csv("z.csv", index=False)
    estimator_checks.check_sample_weight_equivalence_on_dense_data("estimator", estimator)


def test_pipelines_and_cross_validation(data):
    X, y = data
    regressor = make_pipeline(StandardScaler(), Regressor(inducing=20, steps=30))
    assert cross_val_score(regressor, X, y, cv=3).min() > 0.95
    classifier = make_pipeline(StandardScaler(), Classifier(inducing=10, steps=100))
    assert cross_val_score(classifier, X, np.where(X.a > 0, "up", "down"), cv=3).min() > 0.85


@pytest.mark.parametrize("method", ["sgpr", "svgp", "exact", "deep"])
def test_the_kinds_of_prediction_agree(data, method):
    X, y = data
    model = Regressor(method=method, inducing=None if method == "exact" else 15, steps=30)
    x = X.to_numpy()[:6]
    model.fit(X.to_numpy(), y)
    for latent in (False, True):
        mean, std = model.predict(x, return_std=True, latent=latent)
        _, covariance = model.predict(x, return_cov=True, latent=latent)
        assert_allclose(np.diag(covariance), std**2, rtol=0.5 if method == "deep" else 1e-6)
        assert np.linalg.eigvalsh(covariance).min() > -1e-9
    lower, upper = model.predict_interval(x)
    assert np.all((lower < mean) & (mean < upper))

    differences = [(model.predict(x + h) - model.predict(x - h)) / 2e-4 for h in 1e-4 * np.eye(3)]
    assert_allclose(model.predict_gradient(x), np.transpose(differences), atol=1e-5)

    draws = model.sample_y(x, 400, random_state=3)
    assert np.all(np.abs(draws.mean(axis=1) - mean) < 0.5 * std)
    assert_allclose(model.sample_y(x[2:3], 400, random_state=3), draws[2:3], atol=1e-8)


@pytest.mark.parametrize("method", ["exact", "sgpr", "svgp"])
def test_the_covariance_is_the_dense_formula(data, method):
    X, y = data
    z = X if method == "exact" else X[:12]
    z.to_csv("z.csv", index=False)
    model = Regressor(
        method=method,
        kernel="rbf(variance=2, lengthscale=0.7)",
        likelihood="gaussian(variance=0.1)",
        jitter=0,
        **({"fix": ["kernel", "likelihood"]} if method == "exact" else FIXED_AT_Z),
    ).fit(X, y)

    def k(a, b):
        return 2 * rbf_kernel(a, b, gamma=0.5 / 0.7**2)

    x = pd.DataFrame(np.random.default_rng(2).uniform(-1, 1, (6, 3)), columns=X.columns)
    if method == "exact":
        explained = np.linalg.inv(k(X, X) + 0.1 * np.eye(len(X)))
    else:  # Titsias's optimal q, which the closing pass of svgp also reaches
        explained = np.linalg.inv(k(z, z)) - np.linalg.inv(k(z, z) + k(z, X) @ k(X, z) / 0.1)
    expected = k(x, x) - k(x, z) @ explained @ k(z, x)
    assert_allclose(model.predict(x, return_cov=True, latent=True)[1], expected, atol=1e-8)
    assert_allclose(model.predict(x, return_cov=True)[1], expected + 0.1 * np.eye(6), atol=1e-8)


def test_several_targets_add_an_axis(data):
    X, y = data
    model = Regressor(inducing=10, steps=5).fit(X, np.column_stack([y, 2 * y]))
    mean, covariance = model.predict(X[:4], return_cov=True)
    assert_allclose(mean[:, 1], 2 * mean[:, 0], atol=1e-6)
    assert covariance.shape == (4, 4, 2)
    assert model.predict_gradient(X[:4]).shape == (4, 3, 2)
    assert model.sample_y(X[:4], 5).shape == (4, 2, 5)
    model.save("both.h5")
    assert_array_equal(shardgp.load("both.h5", target="y2").predict(X[:4]), mean[:, 1])


def test_counts_have_only_a_latent_covariance(data):
    X, y = data
    model = Regressor(likelihood="poisson", inducing=5, steps=5).fit(X, np.round(3 * y**2))
    with pytest.raises(ValueError, match="latent=True"):
        model.predict(X, return_cov=True)
    assert model.predict(X[:3], return_cov=True, latent=True)[1].shape == (3, 3)


def test_memory_layout_and_threads_change_nothing(data):
    X, y = data
    model = Regressor(inducing=10, steps=5).fit(X.to_numpy(), y)
    x = np.tile(X, (70, 1))
    expected = model.predict(x)
    assert_allclose(model.predict(np.asfortranarray(x)), expected, atol=1e-12)
    assert_allclose(model.predict(x[::-2]), expected[::-2], atol=1e-12)
    assert_allclose(model.predict(np.broadcast_to(x[0], (3, 3))), expected[0], atol=1e-12)
    assert_array_equal(model.set_params(threads=2).predict(x), expected)


def test_bad_input_names_its_cause(data):
    X, y = data
    with pytest.raises(ValueError, match="inducing must be .* not '-3'"):
        Regressor(inducing=-3).fit(X, y)
    with pytest.raises(ValueError, match="150 rows.* 149"):
        Regressor().fit(X, y[1:])
    with pytest.raises(ValueError, match="row 7.*'b'.*NaN"):
        Regressor().fit(X.assign(b=X.b.mask(X.index == 7)), y)
    with pytest.raises(ValueError, match="not 'xé{29}[.]{3}'"):  # cut between two characters
        Regressor(inducing="x" + "é" * 40).fit(X, y)
    with pytest.raises(FileNotFoundError, match="nowhere"):
        shardgp.load("nowhere")

    model = Regressor(inducing=5, steps=1).fit(X, y)
    with pytest.raises(ValueError, match="no column 'c'"):
        model.predict(X[["a", "b"]])
    with pytest.raises(ValueError, match="row 5000.*'b'.*NaN"):
        model.predict(np.vstack([np.zeros((5000, 3)), [0, np.nan, 0]]))
    with pytest.raises(ValueError, match="10000"):
        model.predict(np.zeros((10_001, 3)), return_cov=True)
    with pytest.raises(OSError, match="absent"):
        model.save("absent/model.h5")
    model.save("model.h5")
    whole = Path("model.h5").read_bytes()
    Path("model.h5").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(ValueError, match="damaged"):
        shardgp.load("model.h5")
    with pytest.raises(ValueError, match="damaged"):
        pickle.loads(pickle.dumps(model).replace(b"matern52", b"matern32"))


def test_it_is_silent_and_writes_nothing_unless_asked(data, capfd):
    Regressor(inducing=5, steps=3).fit(*data)
    assert capfd.readouterr() == ("", "")
    assert os.listdir() == []
    Regressor(inducing=5, steps=3, verbose=True).fit(*data)
    assert "height: step 3, objective" in capfd.readouterr().out


def test_ctrl_c_stops_training_and_it_resumes(data):
    # Another thread can see the checkpoint, and interrupt, only if training has let go of the GIL.
    def interrupt():
        while not Path("run/checkpoint.prev.h5").exists():
            if ended.wait(0.001):
                return
        os.kill(os.getpid(), signal.SIGINT)

    model = Regressor(method="svgp", inducing=5, steps=10**9, out="run", checkpoint_every=50)
    ended = threading.Event()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            model.fit(*data)
    finally:
        ended.set()
        signal.signal(signal.SIGINT, before)
    reached = shardgp.load("run").summary_["steps"]
    model.set_params(resume=True, steps=reached + 5).fit(*data)
    assert model.summary_["resumed_from_step"] == reached >= 50


def test_a_time_limit_warns_and_keeps_the_model(data):
    with pytest.warns(ConvergenceWarning, match="stopped at step"):
        model = Regressor(method="svgp", inducing=5, steps=10**9, max_time=1).fit(*data)
    assert model.summary_["status"] == "stopped"
    assert model.score(*data) > 0


def test_draws_in_the_datas_units_are_the_commands(data, command):
    X, y = data
    model = Regressor(inducing=8, steps=5, target_transform="log", kernel="rbf + white")
    model.fit(X, np.exp(y)).save("m.h5")
    rows = pd.concat([X[:1]] * 4200)  # more than one part, and only the white noise differs
    rows.to_csv("t.csv", index=False)
    for flag, switch in [("", {"latent": False}), ("--latent", {})]:
        command(f"sample --model m.h5 --data t.csv --draws 1 --seed 3 {flag} --out d.csv")
        draws = model.sample_y(rows, random_state=3, **switch)
        assert_allclose(draws, pd.read_csv("d.csv"), atol=1e-9)
        assert len(np.unique(draws)) == len(rows)


def test_far_extrapolation_warns_once(data):
    X, y = data
    model = Regressor(inducing=5, steps=1).fit(X, np.column_stack([y, y]))
    for call in (model.predict, model.predict_interval, model.sample_y):
        with pytest.warns(UserWarning, match="1 of 150 rows.*row 7 .*'b' is 9,") as caught:
            call(X.assign(b=X.b.mask(X.index == 7, 9)))
        assert [warning.filename for warning in caught] == [__file__]


def test_an_interval_has_any_level(data):
    X, y = data
    model = Regressor(inducing=8, steps=5).fit(X, y)
    mean, std = model.predict(X, return_std=True)
    for level in (0.5, 0.95, 0.999):
        assert_allclose(
            model.predict_interval(X, level), norm.interval(level, mean, std), atol=1e-7
        )
    with pytest.raises(ValueError, match="level must be .* not 95"):
        model.predict_interval(X, level=95)


@pytest.mark.parametrize(
    "options",
    [{"likelihood": name} for name in ("poisson", "gamma", "student-t", "heteroscedastic")]
    + [{"target_transform": "log"}, {"method": "deep"}],
)
def test_the_intervals_of_other_models_agree_with_their_usual_one(data, options):
    X, y = data
    model = Regressor(inducing=5, steps=5, **options).fit(X, np.ceil(5 * np.exp(y)))
    usual = model.predict_interval(X[:4])
    assert_allclose(model.predict_interval(X[:4], 0.95 + 1e-12), usual, rtol=1e-6)
    lower, upper = model.predict_interval(X[:4], 0.5)
    assert np.all((usual[0] <= lower) & (lower < upper) & (upper < usual[1]))


def test_a_fitted_estimator_is_a_start(data):
    X, y = data
    first = Regressor(inducing=8, steps=5).fit(X, y)
    first.save("first.h5")
    expected = Regressor(init_from="first.h5", steps=3).fit(X, y).predict(X)
    model = clone(Regressor(init_from=first, steps=3, out="run")).fit(X, y)
    assert_array_equal(model.predict(X), expected)
    assert model.set_params(resume=True, steps=5).fit(X, y).summary_["steps"] == 5
    assert_array_equal(first.set_params(init_from=first, steps=3).fit(X, y).predict(X), expected)
    with pytest.raises(NotFittedError):
        Regressor(init_from=Regressor()).fit(X, y)
    with pytest.raises(TypeError, match="init_from must be.*StandardScaler"):
        Regressor(init_from=StandardScaler()).fit(X, y)


def test_random_state_is_the_seed(data):
    def fitted(**seeds):
        return Regressor(inducing=5, steps=1, **seeds).fit(*data).predict(data[0][:1])[0]

    assert fitted(random_state=4) == fitted(seed=4) == fitted(seed=4, random_state=5) != fitted()
    for kind in (np.random.RandomState, np.random.default_rng):
        assert fitted(random_state=kind(1)) == fitted(random_state=kind(1))
    with pytest.raises(ValueError, match="random_state"):
        fitted(random_state=0.5)


def test_best_ranks_its_candidates_and_trains_the_winner_on_all_rows(data):
    X, y = data
    model = Regressor(method="best", inducing=8, steps=30).fit(X, np.exp(3 * y))
    assert model.summary_["ranking"][0]["options"]["transform"] == "log"
    assert model.summary_["rows"] == len(X)
    assert_allclose(np.log(pickle.loads(pickle.dumps(model)).predict(X)) / 3, y, atol=0.25)
