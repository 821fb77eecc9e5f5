"""Predicts each held-out cell by least squares on the other targets that its row has.

The arguments are the training table, the held-out table, the number of inputs and the output file.
"""

from __future__ import annotations

import sys

import numpy as np


def main(source: str, held_out: str, inputs: int, out: str) -> None:
    training, test = (np.genfromtxt(path, delimiter=",", names=True) for path in (source, held_out))
    names = list(training.dtype.names or ())
    wanted = list(test.dtype.names or ())[inputs:]
    cells = np.column_stack([np.ones(len(training)), *(training[name] for name in names[inputs:])])
    predicted = np.full((len(test), len(wanted)), np.nan)
    for i, row in enumerate(test):
        own = cells[sum(abs(training[name] - row[name]) for name in names[:inputs]).argmin()]
        known = ~np.isnan(own)
        for k, name in enumerate(wanted):
            usable = ~np.isnan(cells[:, known]).any(axis=1) & ~np.isnan(training[name])
            weights = np.linalg.lstsq(cells[usable][:, known], training[name][usable])[0]
            predicted[i, k] = own[known] @ weights
    np.savetxt(out, predicted, delimiter=",", header=",".join(wanted), comments="")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4])
