import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMPI_MCA_mpi_yield_when_idle", "1")


@pytest.fixture
def data():
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.uniform(-1, 1, (150, 3)), columns=["a", "b", "c"])
    y = np.sin(3 * X.a) + X.b**2 + rng.normal(0, 0.05, len(X))
    return X, y.rename("height")


def output(*words):
    done = subprocess.run(words, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def command():
    return lambda line: output(os.environ.get("SHARDGP", "shardgp"), *line.split())


@pytest.fixture
def python():
    """Runs a script, alone or on some ranks of this machine."""

    def run(script, ranks=0):
        launcher = [Path(__file__).parents[2] / "jobs/local-mpirun.sh", str(ranks)]
        return output(*(launcher if ranks else []), sys.executable, script)

    return run
