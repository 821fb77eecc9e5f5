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
