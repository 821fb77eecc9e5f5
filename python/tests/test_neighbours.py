import pickle

import numpy as np
import pandas as pd
import xarray
from numpy.testing import assert_allclose, assert_array_equal

import shardgp
from shardgp import Regressor


def test_predictions_are_those_of_a_gp_on_the_nearest_rows(data):
    X, y = data
    model = Regressor(method="neighbours", neighbours=12, kernel="rbf", steps=10).fit(X, y)
    found = model.summary_["targets"]["height"]["hyperparameters"]
    rows = X.to_numpy() / found["kernel.lengthscale"]
    new = X[:20] + 0.05
    expected = []
    for point in new.to_numpy() / found["kernel.lengthscale"]:
        near = np.argsort(((rows - point) ** 2).sum(1))[:12]
        both = np.vstack([rows[near], point])
        k = found["kernel.variance"] * np.exp(-((both[:, None] - both) ** 2).sum(-1) / 2)
        k += found["likelihood.variance"] * np.eye(13)
        b = np.linalg.solve(k[:12, :12], k[:12, 12])
        mean = found["mean.constant"] + b @ (y.to_numpy()[near] - found["mean.constant"])
        expected.append((mean, np.sqrt(k[12, 12] - b @ k[:12, 12])))
    assert_allclose(np.transpose(model.predict(new, return_std=True)), expected, rtol=1e-8)


def test_a_saved_or_pickled_model_keeps_its_rows(data, command):
    X, y = data
    model = Regressor(method="neighbours", steps=10, seed=3).fit(X, y)
    model.save("m.h5")
    shardgp.load("m.h5").save("m.h5")
    for twin in (shardgp.load("m.h5"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(twin.predict(X, return_std=True), model.predict(X, return_std=True))
        assert_allclose(twin.sample_y(X[:5], 3), model.sample_y(X[:5], 3))
    _, covariance = model.predict(X[:9], return_cov=True)
    assert_allclose(np.sqrt(np.diag(covariance)), model.predict(X[:9], return_std=True)[1])
    assert model.evaluate(X, y, report="r.html")["targets"]["height"]["r2"] > 0.95
    X.to_csv("x.csv", index=False)
    command("predict --model m.h5 --data x.csv --out p.csv")
    assert_allclose(pd.read_csv("p.csv")["mean"], model.predict(X))


def test_xarray_opens_a_grid(data, command):
    X, y = data
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(len(X)) % 5, "D")
    table = pd.DataFrame({"lon": 50 * X.a, "lat": 50 * X.b, "day": days, "depth": X.c})
    table["site"] = np.where(X.c > 0, "upper", "lower")
    model = Regressor(sphere=["lon", "lat"], steps=5).fit(table, y)
    model.save("m.h5")
    axes = "lon=-30:30:4,lat=0:20:3,day=2024-01-01T12:00:2024-01-03T12:00:3,depth=0.5,site=upper"
    command(f"predict --model m.h5 --grid {axes} --out map.nc")
    with xarray.open_dataset("map.nc") as grid:
        assert grid.attrs["Conventions"].startswith("CF-")
        assert grid["mean"].dims == ("day", "lat", "lon")
        assert (grid.lon.units, grid.lat.units) == ("degrees_east", "degrees_north")
        assert grid.day[1] == np.datetime64("2024-01-02T12:00")
        points = grid.to_dataframe().reset_index()
    assert_allclose(points["mean"], model.predict(points[table.columns]))


def test_the_covariance_of_targets_has_the_local_noise():
    random = np.random.default_rng(0)
    X = random.uniform(size=(500, 1))
    Y = np.sin(6 * X) + (0.01 + X**2) * random.normal(size=(500, 2))
    model = Regressor(method="neighbours", steps=10).fit(X, Y)
    _, std = model.predict([[0.05], [0.95]], return_std=True)
    assert (std[1] > 5 * std[0]).all()
    covariance = model.predict_target_covariance([[0.05], [0.95]])
    assert_allclose(np.diagonal(covariance, axis1=1, axis2=2), std**2)
