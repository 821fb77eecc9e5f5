"""NumPy's .npy files, read by the command line."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

CELLS = np.array([[1, 0, 100], [0, 4, 5], [7, 8, 9], [3, 1, 0]])


@pytest.fixture
def table(command):
    def read(*arrays):
        for number, array in enumerate(arrays):
            np.save(f"{number}.npy", array)
        files = " ".join(f"{number}.npy" for number in range(max(len(arrays), 1)))
        command(f"convert --data {files} --out t.csv")
        return pd.read_csv("t.csv")

    return read


def test_every_type_in_both_orders_and_byte_orders(table):
    arrays = [
        ((CELLS - 2.25 * (kind[0] in "if")).astype(end + kind, order=order))
        for kind in ["b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
        for end in "<>"
        for order in "CF"
    ]
    read = table(*arrays)
    assert list(read.columns) == ["column1", "column2", "column3"]
    assert_array_equal(read, np.vstack(arrays))


def test_a_vector_and_many_rows(table):
    assert_array_equal(table(CELLS[:, 2]), CELLS[:, 2:])
    cells = np.random.default_rng(1).integers(9999, size=(9000, 2)) / 4
    assert_array_equal(table(cells, np.asfortranarray(cells)), np.vstack([cells, cells]))


def test_records_with_words_dates_and_padding(table, command):
    fields = [("n", "i1"), ("größe", ">f8", 2), ("tree", ">U4"), ("id", "S3"), ("t", "M8[m]")]
    rows = [(1, [2, 3], "öak", b"a", "2024-01-31T08:30"), (4, [5, 6], "ash", b"bcd", "NaT")]
    table(np.array(rows, np.dtype(fields, align=True)))
    assert Path("t.csv").read_text().splitlines() == [
        "n,größe1,größe2,tree,id,t",
        "1,2,3,öak,a,2024-01-31 08:30:00",
        "4,5,6,ash,bcd,",
    ]
    assert json.loads(command("inspect 0.npy --json"))["columns"][-1]["kind"] == "date"


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (CELLS.astype(object), "Python objects"),
        (CELLS.astype(complex), "complex numbers"),
        (np.ones((2, 2, 2)), "3 dimensions"),
    ],
)
def test_other_arrays_are_refused(table, array, cause):
    with pytest.raises(AssertionError, match=cause):
        table(array)


@pytest.mark.parametrize("size", [40, -1])
def test_a_file_that_is_cut_short_is_refused(table, size):
    np.save("0.npy", CELLS)
    Path("0.npy").write_bytes(Path("0.npy").read_bytes()[:size])
    with pytest.raises(AssertionError, match="cut short"):
        table()
