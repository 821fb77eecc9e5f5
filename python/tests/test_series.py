"""The models of series from Python are those of the `series` commands."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

import shardgp
from shardgp import SeriesModel

SMALL = {"block": 32, "components": 4, "steps": 30, "rate": 100}


@pytest.fixture
def series():
    y = np.sin(0.3 * np.arange(900)) + np.random.default_rng(0).normal(0, 0.1, 900)
    y[400:410] = np.nan
    return y


def test_the_parameters_are_the_options(command):
    options = set(
        re.findall(r"^  (?:-h, )?--([a-z-]+)", command("series fit --help"), re.MULTILINE)
    )
    options -= {"config", "data", "target", "gaps", "time", "help"}
    options -= {"delimiter", "decimal", "header", "datasets", "missing"}
    options -= {"comment", "skip-rows", "skip-footer", "encoding", "date-format"}
    assert {name.replace("_", "-") for name in SeriesModel().get_params()} == options | {"verbose"}


def test_it_gives_the_commands_results(series, command):
    pd.DataFrame({"i": 0, "y": series}).to_csv("y.csv", index=False)
    command("series fit --data y.csv --out run --block 32 --components 4 --steps 30 --rate 100")
    fitted = SeriesModel(**SMALL).fit(series)
    for model in (fitted, SeriesModel.load("run"), pickle.loads(pickle.dumps(fitted))):
        for operation in ("impute", "denoise"):
            command(f"series {operation} --model run --data y.csv --out out.csv")
            mean, std = getattr(model, operation)(series)
            assert_allclose(mean, pd.read_csv("out.csv")["mean"], atol=1e-7)
            assert_allclose(std**2, pd.read_csv("out.csv")["variance"], atol=1e-7)
    fitted.save("own.h5")
    command("series synthesize --model own.h5 --seconds 2 --seed 3 --out drawn.csv")
    assert_allclose(fitted.synthesize(200, 3), pd.read_csv("drawn.csv")["mean"], atol=1e-12)
    assert fitted.summary_["rate"] == 100


def test_channels_are_columns(series):
    both = np.column_stack([series, 2 * series])
    model = SeriesModel(**SMALL).fit(both)
    mean, std = model.impute(both, refit=False, report="r.html")
    assert_array_equal(mean[:400], both[:400])
    assert_array_equal(std > 0, np.isnan(both))
    assert model.synthesize(7).shape == (7, 2)
    assert "<svg" in Path("r.html").read_text()


def test_a_mask_marks_missing_samples(series):
    masked = np.ma.masked_equal(np.nan_to_num(series, nan=-999), -999)
    found = SeriesModel(**SMALL).fit(masked).impute(masked, refit=False)
    assert_array_equal(found, SeriesModel(**SMALL).fit(series).impute(series, refit=False))


def test_channels_keep_their_names_and_are_matched_by_them(series):
    frame = pd.DataFrame({"z": series, "a": 100 + 50 * series[::-1]})
    model = SeriesModel(**SMALL).fit(frame)
    model.save("m.h5")
    assert list(model.summary_["targets"]) == ["z", "a"]
    expected = np.array(model.impute(frame.to_numpy(), refit=False))
    turned = pl.DataFrame({"when": range(len(frame)), "a": frame.a, "z": frame.z})
    assert_array_equal(SeriesModel.load("m.h5").impute(turned, refit=False), expected[..., ::-1])
    with pytest.raises(ValueError, match="no column 'z'"):
        model.impute(frame.rename(columns={"z": "b"}))


def test_bad_input_names_its_cause(series):
    with pytest.raises(NotFittedError):
        SeriesModel().impute(series)
    with pytest.raises(ValueError, match="each row must be one sample"):
        SeriesModel(**SMALL).fit(series[np.newaxis])
    with pytest.raises(ValueError, match="inf"):
        SeriesModel(**SMALL).fit(np.append(series, np.inf))
    model = SeriesModel(**SMALL).fit(series)
    with pytest.raises(ValueError, match="2 columns.*1 channel"):
        model.denoise(np.column_stack([series, series]))
    with pytest.raises(ValueError, match="noise"):
        model.denoise(series, noise="loud")
    with pytest.raises(TypeError, match="positional"):
        SeriesModel().fit(np.arange(len(series)), series)
    times = pd.date_range("2024-01-01", periods=len(series))
    with pytest.raises(ValueError, match="'when' of the series does not hold numbers"):
        SeriesModel().fit(pd.DataFrame({"when": times, "y": series}))
    with pytest.raises(TypeError, match="samples must be a whole number"):
        model.synthesize(1000.0)
    with pytest.raises(TypeError, match="seed must be a whole number"):
        model.synthesize(5, seed=None)
    with pytest.raises(TypeError, match="report must be a path"):
        model.impute(series, report=True)
    model.save("m.h5")
    with pytest.raises(ValueError, match="model of a series"):
        shardgp.load("m.h5")
