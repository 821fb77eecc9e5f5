"""NetCDF files, which the command line must read as the netCDF4 library does."""

import fcntl
import gzip
import json
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture
def table(command):
    def read(options="", path="t.nc"):
        command(f"convert --data {path} --out t.csv {options}")
        return pd.read_csv("t.csv")

    return read


def put(file, name, dimensions, cells, chunks=None, **attributes):
    """Stores the cells as they are, whatever the attributes say."""
    cells = np.asarray(cells)
    for dimension, length in zip(dimensions.split(), cells.shape, strict=True):
        if dimension not in file.dimensions:
            file.createDimension(dimension, length)
    variable = file.createVariable(
        name,
        cells.dtype,
        dimensions.split(),
        fill_value=attributes.pop("_FillValue", None),
        chunksizes=chunks,
        zlib=chunks is not None,
    )
    variable.set_auto_maskandscale(False)
    variable[:] = cells
    variable.setncatts(attributes)


@pytest.mark.parametrize(
    "kind", ["NETCDF4", "NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]
)
def test_masks_and_packing(table, kind):
    with netCDF4.Dataset("t.nc", "w", format=kind) as file:
        file.createDimension("n", None)
        for code in ["i1", "i2", "i4", "f4", "f8"]:
            put(file, code, "n", np.array([1, netCDF4.default_fillvals[code], 3], code))
        put(file, "own", "n", np.int16([-32767, -9, 3]), _FillValue=-9)
        put(file, "marks", "n", np.float32([-99.9, 2, -8]), missing_value=np.float32([-8, -99.9]))
        put(file, "range", "n", [-1.0, 0, 101], valid_range=[0.0, 100])
        put(file, "low", "n", [-1.0, 0, 101], valid_min=0.0)
        put(file, "high", "n", [-1.0, 0, 101], valid_max=0.0)
        put(file, "bytes", "n", np.int8([-127, -6, -1]), _Unsigned="true", _FillValue=-1)
        put(file, "packed", "n", np.int16([-32767, 2, 3]), scale_factor=0.01, add_offset=280.0)
    read = table()
    with netCDF4.Dataset("t.nc") as file:
        assert list(read.columns) == list(file.variables)
        for name, variable in file.variables.items():
            assert_allclose(read[name], variable[:].astype(float).filled(np.nan), err_msg=name)
    Path("t.nc").write_bytes(Path("t.nc").read_bytes()[:-3])
    with pytest.raises(AssertionError, match="cut short|damaged"):
        table()


def test_times_in_any_units(table, command):
    times = {
        "days since 1800-01-01 00:00:0.0": ("gregorian", 80000.25),
        "hours since 1-1-1 00:00:0.0": ("standard", 17522904),
        "days since 0001-01-01": ("proleptic_gregorian", 730000),
        "days since 1500-02-28": ("standard", 180000),
        "seconds since 1970-01-01T00:00:00Z": ("standard", 1.7e9 + 0.5),
        "minutes since 1992-10-8 15:15:42.5 -06:00": ("standard", -90),
        "milliseconds since 2024-01-31 08:30:00 UTC": ("standard", 1234),
    }
    with netCDF4.Dataset("t.nc", "w") as file:
        for i, (units, (calendar, value)) in enumerate(times.items()):
            put(file, f"t{i}", "n", [value, np.nan], units=units, calendar=calendar)
        put(file, "model", "n", [1, 2], units="days since 2000-01-01", calendar="360_day")
        put(file, "months", "n", [1, 2], units="months since 2000-01-01")
    read = table()
    for i, (units, (calendar, value)) in enumerate(times.items()):
        expected = netCDF4.num2date(value, units, calendar).isoformat()
        assert pd.Timestamp(read[f"t{i}"][0]) == pd.Timestamp(expected), units
        assert pd.isna(read[f"t{i}"][1])
    assert_array_equal(read[["model", "months"]], [[1, 1], [2, 2]])
    first = json.loads(command("inspect t.nc --json"))["columns"][0]
    assert (first["kind"], first["lowest"]) == ("date", "2019-01-13 06:00:00")


def test_a_model_carries_over_to_another_origin_of_time(command):
    days = np.arange(40.0)
    for path, units, stored in (
        ("a.nc", "days since 2024-01-01", days),
        ("b.nc", "hours since 2024-01-31", 24 * (days - 30)),
    ):
        with netCDF4.Dataset(path, "w") as file:
            put(file, "time", "time", stored, units=units)
            put(file, "y", "time", np.sin(days / 5))
    command("train --data a.nc --out run")
    command("predict --model run --data b.nc --out p.csv")
    assert_allclose(pd.read_csv("p.csv")["mean"], np.sin(days / 5), atol=0.01)


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_a_grid_has_a_row_for_each_cell(table, kind):
    rng = np.random.default_rng(1)
    shape = (7, 101, 103)
    heat, wind, height = rng.integers(99, size=(3, *shape)).astype("f4")
    with netCDF4.Dataset("t.nc", "w", format=kind) as file:
        put(file, "heat", "level lat lon", heat, (3, 10, 20) if kind == "NETCDF4" else None)
        put(file, "wind", "lon level lat", wind.transpose(2, 0, 1))
        put(file, "height", "lat lon", height[0])
        put(file, "lon", "lon", 2.0 * np.arange(103))
        put(file, "lat", "lat", -1.0 * np.arange(101), bounds="edges")
        put(file, "edges", "lat two", np.ones((101, 2)))
        put(file, "other", "three", np.ones(3))
    level, lat, lon = np.indices(shape)
    expected = [level, -lat, 2 * lon, np.broadcast_to(height[0], shape), heat, wind]
    read = table()
    assert list(read.columns) == ["level", "lat", "lon", "height", "heat", "wind"]
    assert_array_equal(read, np.reshape(expected, (6, -1)).T)
    assert_array_equal(table("--datasets height"), read[["lat", "lon", "height"]][: 101 * 103])


def test_rival_grids_need_a_choice(table):
    with netCDF4.Dataset("t.nc", "w") as file:
        for name in "xyz":
            put(file, name, name, [1.0, 2])
        put(file, "u", "x y", np.eye(2))
        put(file, "v", "x z", np.eye(2))
    with pytest.raises(AssertionError, match=r"'v' has \(x = 2, z = 2\).*--datasets"):
        table()
    assert list(table("--datasets v").columns) == ["x", "z", "v"]


def test_stations_have_their_names_and_places(table):
    with netCDF4.Dataset("t.nc", "w", format="NETCDF3_CLASSIC") as file:
        put(file, "rain", "time station", [[1.0, 2], [3, 4]], coordinates="name lat")
        put(file, "name", "station letters", np.array([b"Oslo", b"Rom"]).view("S1").reshape(2, 4))
        put(file, "lat", "station", [60.0, 42])
        put(file, "time", "time", [0.0, 1], units="days since 2024-02-29")
    table()
    assert Path("t.csv").read_text().split() == [
        "time,name,lat,rain",
        "2024-02-29,Oslo,60,1",
        "2024-02-29,Rom,42,2",
        "2024-03-01,Oslo,60,3",
        "2024-03-01,Rom,42,4",
    ]


def test_a_matrix_of_features_gives_columns(table):
    with netCDF4.Dataset("t.nc", "w") as file:
        group = file.createGroup("train")
        put(group, "X", "sample feature", [[1.0, 2], [3, 4], [5, 6]])
        put(group, "y", "sample", [7.0, 8, 9])
    expected = {"X1": [1, 3, 5], "X2": [2, 4, 6], "y": [7, 8, 9]}
    assert table().to_dict("list") == expected
    with netCDF4.Dataset("t.nc", "a") as file:
        put(file["train"], "feature", "feature", [400.0, 500])
    assert table("--datasets train/X,train/y").to_dict("list") == expected


def test_a_type_that_only_hdf5_knows_is_still_read(table):
    with netCDF4.Dataset("t.nc", "w") as file:
        put(file, "x", "n", np.int16([1, -32767]))
    with h5py.File("t.nc", "a") as file:
        file["records"] = np.array([(2, 3), (4, 5)], dtype=[("a", "f4"), ("b", "i2")])
    assert_array_equal(table(), [[1, 2, 3], [np.nan, 4, 5]])


def test_a_file_is_read_without_a_lock(table, monkeypatch):
    monkeypatch.delenv("HDF5_USE_FILE_LOCKING", raising=False)
    with netCDF4.Dataset("t.nc", "w") as file:
        put(file, "x", "n", [1.0, 2])
    with open("t.nc") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert list(table().x) == [1, 2]


def test_a_name_like_a_url_is_a_local_file(table):
    Path("file:/here").mkdir(parents=True)
    with netCDF4.Dataset("t.nc", "w") as file:
        put(file, "x", "n", [1.0, 2])
    Path("t.nc").rename("file:/here/t.nc")
    assert list(table(path="file://here/t.nc").x) == [1, 2]


def test_output_is_what_its_name_says(table, command):
    text = "row,speed m/s,(tree)\n" + "1.5,NaN,öak\n2,3,\n4,5,ash\n" * 3000
    Path("in.csv").write_text(text)
    command("convert --data in.csv --out t.csv.gz")
    assert gzip.decompress(Path("t.csv.gz").read_bytes()).decode() == text
    command("convert --data in.csv --out t.nc")
    with netCDF4.Dataset("t.nc") as file:
        assert_array_equal(file["row"][:], [1.5, 2, 4] * 3000)
        assert file["speed m_s"][:].tolist() == [None, 3, 5] * 3000
        assert list(file["_(tree)"][:]) == ["öak", "", "ash"] * 3000
    table()
    assert Path("t.csv").read_text() == text
