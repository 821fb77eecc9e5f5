"""HDF5 tables as other programs write them, read by the command line."""

import json

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

CELLS = np.array([[1.5, -2, 1000], [0.25, 4, 5], [7, 8, -9], [3, 1, 0]])


@pytest.fixture
def table(command):
    def read(options=""):
        command(f"convert --data t.h5 --out t.csv {options}")
        return pd.read_csv("t.csv")

    return read


def test_vectors_of_any_type_at_any_path(table):
    with h5py.File("t.h5", "w") as file:
        for name, column, kind in zip("aby", CELLS.T, ["f2", "i1", ">i8"], strict=True):
            file.create_dataset(f"runs/7/{name}", data=column.astype(kind), compression="gzip")
        file["runs/7/version"] = 3
    assert list(table().columns) == ["a", "b", "y"]
    assert_allclose(table(), CELLS)


def test_a_compound_table_with_words(table):
    rows = [(*row, word) for row, word in zip(CELLS, [b"oak", b"ash"] * 2, strict=True)]
    with h5py.File("t.h5", "w") as file:
        file["t"] = np.array(rows, dtype=[("z", "f4"), ("b", "i2"), ("y", "f8"), ("tree", "S5")])
    assert_allclose(table()[["z", "b", "y"]], CELLS)
    assert list(table().tree) == ["oak", "ash"] * 2


def test_netcdf_packing_and_fill_values(table, command):
    with h5py.File("t.h5", "w") as file:
        file["pressure"] = np.array([10, -999, 30, 40], dtype="i2")
        file["pressure"].attrs.update(_FillValue=np.int16(-999), scale_factor=0.5, add_offset=100)
        file["time"] = CELLS[:, 0]
        file["time"].make_scale()
    assert_allclose(table(), np.transpose([CELLS[:, 0], [105, np.nan, 115, 120]]))
    assert json.loads(command("inspect t.h5 --json"))["columns"][1]["missing"] == 1


def test_matlab_stores_its_matrices_transposed(table):
    with h5py.File("t.h5", "w", userblock_size=512) as file:
        for name, cells in (("X", CELLS[:, :2]), ("y", CELLS[:, 2:])):
            file[name] = cells.T
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with open("t.h5", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert_allclose(table()[["X1", "X2", "y"]], CELLS)


def test_datasets_of_other_lengths_need_a_choice(table):
    with h5py.File("t.h5", "w") as file:
        file["train/x"], file["test/x"] = CELLS, CELLS[:2]
    with pytest.raises(AssertionError, match="'test/x' has 2 rows.*--datasets"):
        table()
    assert_allclose(table("--datasets /train"), CELLS)


def test_a_link_is_read_once_and_a_circle_of_links_ends(table):
    with h5py.File("other.h5", "w") as file:
        file["b"], file["long"] = CELLS[:, 1], np.arange(9)
    with h5py.File("t.h5", "w") as file:
        file["raw/y"], file["t/a"] = CELLS[:, 2], CELLS[:, 0]
        file["t/b"] = h5py.ExternalLink("other.h5", "/b")
        file["t/long"] = h5py.ExternalLink("other.h5", "/long")
        file["t/self"] = h5py.SoftLink("/t")
        file["t/y"] = h5py.SoftLink("/raw/y")
    assert_allclose(table("--datasets t"), CELLS)
    assert list(table().columns) == ["y", "a", "b"]


@pytest.fixture
def frame():
    days = pd.to_datetime(["2024-01-01 00:00:00.0", None, "1960-03-01 08:30:00.25"])
    return pd.DataFrame(
        {
            "x": [1.5, np.nan, 3],
            "n": [4, 5, 6],
            "when": days.as_unit("ns"),
            "failed": [True, False, True],
            "later": days.as_unit("ms"),
            "größe": [7.0, 8, 9],
        }
    )


@pytest.mark.filterwarnings("ignore::tables.NaturalNameWarning")
@pytest.mark.parametrize(
    "layout", [{}, {"format": "table"}, {"format": "table", "data_columns": True}]
)
def test_a_pandas_frame_keeps_its_order_booleans_and_dates(table, frame, layout):
    if layout:
        frame.insert(1, "tree", ["oak", None, "ash"])
        frame.insert(3, "soil α", pd.Categorical(["sand", "clay", None]))
    frame.to_hdf("t.h5", key="df", **layout)
    read = table()
    for name in ("when", "later"):
        read[name] = pd.to_datetime(read[name], format="ISO8601").astype(frame[name].dtype)
    assert list(read.columns) == list(frame.columns)
    pd.testing.assert_frame_equal(read.astype(frame.dtypes), frame)


@pytest.mark.parametrize("layout", ["fixed", "table"])
def test_pandas_integer_names_and_an_index_on_request(table, layout):
    frame = pd.DataFrame(CELLS, index=[5, 6, 7, 8]).astype({1: int})
    frame.to_hdf("t.h5", key="df", format=layout)
    assert list(table().columns) == ["0", "1", "2"]
    assert_allclose(table(), CELLS)
    choice = "df/table" if layout == "table" else "df/axis1,df"
    assert_allclose(table(f"--datasets {choice}"), frame.reset_index())


def test_a_model_that_knows_a_frame_by_its_blocks_still_finds_them(command):
    names = [f"block0_values{i}" for i in (1, 2, 3)]
    pd.DataFrame(CELLS, columns=names).to_csv("t.csv", index=False)
    pd.DataFrame(CELLS).to_hdf("t.h5", key="df")
    command("train --data t.csv --out run --steps 1")
    command("train --data t.h5 --out run --steps 2 --resume")
    for ending in ("csv", "h5"):
        command(f"predict --model run --data t.{ending} --out {ending}.csv")
    assert_allclose(pd.read_csv("h5.csv"), pd.read_csv("csv.csv"))


def test_pickled_strings_are_left_out_by_name(table):
    pd.DataFrame({"x": [1.0, 2], "city": ["a", "b"], "y": [3.0, 4]}).to_hdf("t.h5", key="df")
    assert list(table().columns) == ["x", "y"]
    with pytest.raises(AssertionError, match="'city' cannot be read.*pickled.*format='table'"):
        table("--datasets df/block1_values")


def test_pandas_names_of_several_levels_are_refused(table):
    names = pd.MultiIndex.from_tuples([("a", "u"), ("a", "v"), ("b", "u")])
    pd.DataFrame(CELLS, columns=names).astype({("a", "v"): int}).to_hdf("t.h5", key="df")
    with pytest.raises(AssertionError, match="several levels"):
        table()


def test_a_missing_filter_is_named(table):
    with h5py.File("t.h5", "w") as file:
        file.create_dataset("x", data=np.ones(400), compression="lzf")
    with pytest.raises(AssertionError, match="'x'.*compressed with LZF.*gzip"):
        table()


def test_a_virtual_dataset_needs_all_its_sources(table, tmp_path):
    layout = h5py.VirtualLayout((4, 3), float)
    for part in range(2):
        with h5py.File(f"part{part}.h5", "w") as file:
            file["x"] = CELLS[2 * part : 2 * part + 2]
        layout[2 * part : 2 * part + 2] = h5py.VirtualSource(f"part{part}.h5", "x", (2, 3))
    with h5py.File("t.h5", "w") as file:
        file.create_virtual_dataset("x", layout)
    assert_allclose(table(), CELLS)
    (tmp_path / "part1.h5").unlink()
    with pytest.raises(AssertionError, match="virtual.*'part1.h5' is absent"):
        table()
