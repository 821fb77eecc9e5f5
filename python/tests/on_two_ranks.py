"""test_ranks.py runs this under mpirun. All cases share one launch, which takes seconds."""

import os
import signal
import sys
import traceback
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal

from shardgp import Classifier, Regressor, SeriesModel

comm = MPI.COMM_WORLD
rng = np.random.default_rng(0)
X = rng.uniform(-1, 1, (301, 2))
X = X[X[:, 0].argsort()]
y = np.sin(3 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.1, len(X))
SVGP = {"method": "svgp", "inducing": 12, "batch_size": 50, "steps": 100}


def mine(rows, cut=100):
    return rows[:cut] if comm.rank == 0 else rows[cut:]


def unequal_and_empty_shards_agree_with_one_process():
    alone = Regressor(**SVGP).fit(X, y).predict(X, return_std=True)
    for cut in (37, 0, len(X)):
        model = Regressor(**SVGP).fit(mine(X, cut), mine(y, cut), comm=comm)
        difference = np.abs(np.subtract(model.predict(X, return_std=True), alone)).max()
        assert difference < 1e-6
        print(f"cut at {cut}: {difference:.1e}")
    model = Regressor(**SVGP).fit(*((X, y) if comm.rank else ([], [])), comm=comm)
    assert_allclose(model.predict(X), alone[0], atol=1e-6)


def each_rank_gets_a_nearest_neighbour_model_with_all_rows():
    options = {"method": "neighbours", "neighbours": 10, "steps": 10}
    alone = Regressor(**options).fit(X, y).predict(X, return_std=True)
    for cut in (37, 0):
        model = Regressor(**options).fit(mine(X, cut), mine(y, cut), comm=comm)
        assert_array_equal(model.predict(X, return_std=True), alone)


def decisions_are_shared_among_the_ranks():
    model = Regressor(inducing=12, steps=20).fit(X[::2], y[::2])
    new_x, new_y = X[1::2], y[1::2]
    for cut in (37, 0):
        updated = model.update(mine(new_x, cut), mine(new_y, cut), comm=comm)
        assert_allclose(updated.predict(X), model.update(new_x, new_y).predict(X), atol=1e-9)
    for call in (
        lambda **more: model.suggest(3, candidates=new_x, **more).tolist(),
        lambda **more: model.suggest(2, minimize="y", **more).tolist(),
        lambda **more: model.optimize(maximize="y", **more),
        lambda **more: model.propagate(
            {"x1": 0.1, "x2": ("normal", 0, 0.2)}, limit="y<=0.5", draws=40, **more
        ),
    ):
        assert call(comm=comm) == call()


def ranks_may_see_different_classes_and_levels():
    frame = pd.DataFrame({"a": X[:, 0], "site": np.where(X[:, 0] > 0.2, "east", "west")})
    labels = np.array(["c", "a", "b"])[np.digitize(X[:, 0], [-0.5, 0.5])]
    alone = Classifier(**SVGP).fit(frame, labels)
    for cut in (50, 0):
        model = Classifier(**SVGP).fit(mine(frame, cut), mine(labels, cut), comm=comm)
        assert_array_equal(model.classes_, ["a", "b", "c"])
        assert_allclose(model.predict_proba(frame), alone.predict_proba(frame), atol=1e-6)


def text_means_the_same_on_every_rank():
    days = np.datetime64("2024-01-01") + np.arange(len(X))
    frame = pd.DataFrame({"a": X[:, 0], "when": days.astype(str)})
    alone = Regressor(**SVGP).fit(frame.assign(when=days), y)
    model = Regressor(**SVGP).fit(mine(frame, 3), mine(y, 3), comm=comm)
    assert_allclose(model.predict(frame), alone.predict(frame), atol=1e-6)
    names = frame.assign(when=[f"n{i}" for i in range(len(X))])
    with pytest.raises(ValueError, match="names or notes"):
        Regressor(**SVGP).fit(mine(names, 3), mine(y, 3), comm=comm)
    gaps = frame.assign(when=[None] * 3 + list(frame.when[3:]))
    model = Regressor(**SVGP, drop_missing=True).fit(mine(gaps, 3), mine(y, 3), comm=comm)
    assert model.summary_["dropped_rows"] == 3


def an_estimator_is_a_start_and_rank_0_draws_the_seed():
    first = Regressor(**SVGP).fit(X, y)
    alone = Regressor(**SVGP, init_from=first, random_state=np.random.default_rng(0)).fit(X, y)
    model = Regressor(**SVGP, init_from=first, random_state=np.random.default_rng(comm.rank))
    assert_allclose(model.fit(mine(X), mine(y), comm).predict(X), alone.predict(X), atol=1e-6)
    with pytest.raises(ValueError, match="not fitted"):
        Regressor(init_from=Regressor()).fit(mine(X), mine(y), comm)


def each_rank_passes_its_own_weights():
    w = np.arange(len(X)) % 3
    for kind, target, call in [(Regressor, y, "predict"), (Classifier, y > 0, "predict_proba")]:
        alone = getattr(kind(**SVGP).fit(X, target, sample_weight=w), call)(X)
        for cut in (37, 0):
            own = mine(w, cut) if len(mine(w, cut)) else None
            model = kind(**SVGP).fit(mine(X, cut), mine(target, cut), comm, own)
            assert_allclose(getattr(model, call)(X), alone, atol=1e-6)
    for cause, wrong in [("every rank", None), ("one number", w), ("negative", -mine(w))]:
        with pytest.raises(ValueError, match=cause):
            Regressor(**SVGP).fit(mine(X), mine(y), comm, wrong if comm.rank else mine(w))


def a_series_is_fitted_together():
    model = SeriesModel(block=16, components=3, steps=20)
    alone = model.fit(y).synthesize(50)
    assert_allclose(model.fit(y, comm=comm).synthesize(50), alone, atol=1e-6)
    with pytest.raises(ValueError, match="different series"):
        model.fit(mine(y), comm=comm)


def one_ranks_mistake_is_raised_on_both():
    x, target = mine(X), mine(y)
    Path(f"damaged{comm.rank}.h5").write_text("not a model")
    comm.Barrier()
    for cause, wrong, options in [
        ("rank 1.*NaN", (np.where(x > 0.9, np.nan, x), target), {}),
        ("rank 1 has the columns 'x1', 'y'", (x[:, :1], target), {}),
        ("rank 1.*201 rows", (x, target[1:]), {}),
        ("1D array", (x[:, 0], target), {}),
        ("rank 1.*seed", (x, target), {"seed": 5}),
    ]:
        rows, given = (wrong, options) if comm.rank else ((x, target), {})
        with pytest.raises(ValueError, match=cause):
            Regressor(**SVGP, **given).fit(*rows, comm=comm)
    with pytest.raises(ValueError, match="damaged"):
        Regressor(init_from="damaged0.h5").fit(x, target, comm=comm)
    with pytest.raises(ValueError, match="no rows"):
        Regressor().fit([], [], comm=comm)


def ctrl_c_on_one_rank_stops_both():
    class Interrupter:
        def write(self, text):
            if "step 1," in text:
                os.kill(os.getpid(), signal.SIGINT)

        def flush(self):
            pass

    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stdout = Interrupter()
    with pytest.raises(RuntimeError if comm.rank else KeyboardInterrupt):
        Regressor(**SVGP | {"steps": 10**9}, verbose=True).fit(mine(X), mine(y), comm=comm)
    sys.stdout = sys.__stdout__


def a_callback_that_fails_on_one_rank_fails_both():
    class Broken:
        def write(self, text):
            if "step 1," in text:  # the last step, so that training finishes
                raise OSError("no log")

        def flush(self):
            pass

    sys.stdout = Broken()
    with pytest.raises(RuntimeError if comm.rank else OSError):
        Regressor(**SVGP | {"steps": 1}, verbose=True).fit(mine(X), mine(y), comm=comm)
    sys.stdout = sys.__stdout__


try:
    unequal_and_empty_shards_agree_with_one_process()
    each_rank_gets_a_nearest_neighbour_model_with_all_rows()
    decisions_are_shared_among_the_ranks()
    ranks_may_see_different_classes_and_levels()
    text_means_the_same_on_every_rank()
    an_estimator_is_a_start_and_rank_0_draws_the_seed()
    each_rank_passes_its_own_weights()
    a_series_is_fitted_together()
    one_ranks_mistake_is_raised_on_both()
    ctrl_c_on_one_rank_stops_both()
    a_callback_that_fails_on_one_rank_fails_both()
    print("passed")
except BaseException:
    traceback.print_exc()
    comm.Abort(1)
