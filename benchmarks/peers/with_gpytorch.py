"""GPyTorch's side of the speed benchmark."""

from __future__ import annotations

from typing import Any

import gpytorch
import numpy as np
import torch
from gpytorch import kernels, likelihoods, variational
from serve import PREDICTION_CHUNK, Call, Problem, serve


def kernel(p: Problem) -> Any:
    kind = kernels.RBFKernel if p.kernel == "rbf" else kernels.MaternKernel
    base = kind(ard_num_dims=p.x.shape[1])
    base.lengthscale = p.x.shape[1] ** 0.5 / 2
    return kernels.ScaleKernel(base)


class Svgp(gpytorch.models.ApproximateGP):
    def __init__(self, p: Problem) -> None:
        q = variational.CholeskyVariationalDistribution(len(p.z))
        super().__init__(variational.VariationalStrategy(self, torch.from_numpy(p.z), q))
        self.mean, self.kernel = gpytorch.means.ConstantMean(), kernel(p)

    def forward(self, x: Any) -> Any:
        return gpytorch.distributions.MultivariateNormal(self.mean(x), self.kernel(x))


class Sgpr(gpytorch.models.ExactGP):
    def __init__(self, p: Problem) -> None:
        noise = likelihoods.GaussianLikelihood()
        super().__init__(torch.from_numpy(p.x), torch.from_numpy(p.y[:, 0]), noise)
        self.mean = gpytorch.means.ConstantMean()
        self.kernel = kernels.InducingPointKernel(kernel(p), torch.from_numpy(p.z), noise)

    forward = Svgp.forward


def step(p: Problem) -> Call:
    model, rng = Svgp(p), np.random.default_rng(0)
    gaussian = p.likelihood == "gaussian"
    noise = likelihoods.GaussianLikelihood() if gaussian else likelihoods.BernoulliLikelihood()
    elbo = gpytorch.mlls.VariationalELBO(noise, model, num_data=len(p.x))
    optimiser = torch.optim.Adam(elbo.parameters(), lr=0.01, fused=True)

    def call() -> None:
        rows = p.draw(rng)
        optimiser.zero_grad()
        (-elbo(model(torch.from_numpy(p.x[rows])), torch.from_numpy(p.y[rows, 0]))).backward()
        optimiser.step()

    return call


def collapsed(p: Problem) -> Call:
    model = Sgpr(p)
    bound = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)

    def call() -> None:
        model.zero_grad()
        bound(model(*model.train_inputs), model.train_targets).backward()

    return call


def predict(p: Problem) -> Call:
    model, x = Svgp(p).eval(), torch.from_numpy(p.x[:PREDICTION_CHUNK])

    def call() -> Any:
        with torch.no_grad():
            f = model(x)
            return f.mean, f.variance

    return call


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_default_dtype(torch.float64)
    serve(gpytorch.__version__, {"step": step, "collapsed": collapsed, "predict": predict})
