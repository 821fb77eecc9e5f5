"""Trains on arrays, saves the model, and predicts with an error bar."""

import numpy as np

import shardgp

rng = np.random.default_rng(0)
X = rng.uniform(-1, 1, (500, 2))
y = np.sin(3 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.01, 500)
shardgp.Regressor(inducing=20, kernel="rbf").fit(X, y).save("surrogate.h5")

model = shardgp.load("surrogate.h5")
assert isinstance(model, shardgp.Regressor)
mean, std = model.predict([[0.5, -0.25]], return_std=True)
print(f"mean {mean[0]:.4f}, standard deviation {std[0]:.4f}")
