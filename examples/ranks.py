"""Each rank trains on its own rows, and all get the model: mpirun -np 2 python ranks.py"""

import numpy as np
from mpi4py import MPI

import shardgp

comm = MPI.COMM_WORLD
rng = np.random.default_rng(comm.rank)
X = rng.uniform(0, 1, (200, 1))
y = np.sin(3 * X[:, 0]) + rng.normal(0, 0.01, 200)
model = shardgp.Regressor(inducing=10).fit(X, y, comm=comm)

if comm.rank == 0:
    print(f"mean {model.predict([[0.5]])[0]:.4f}, from {model.summary_['rows']} rows")
