"""GPyTorch's side of the speed benchmark."""

from __future__ import annotations

from typing import Any

import gpytorch
import numpy as np
import torch
from gpytorch import kernels, likelihoods, variational
from gpytorch.models import deep_gps
from serve import PREDICTION_CHUNK, Call, Problem, serve


def kernel(p: Problem, copies: tuple[int, ...] = ()) -> Any:
    kind = kernels.RBFKernel if p.kernel == "rbf" else kernels.MaternKernel
    base = kind(ard_num_dims=p.x.shape[1], batch_shape=torch.Size(copies))
    base.lengthscale = p.x.shape[1] ** 0.5 / 2
    return kernels.ScaleKernel(base, batch_shape=torch.Size(copies))


class Svgp(gpytorch.models.ApproximateGP):
    def __init__(self, p: Problem, strategy: Any = variational.VariationalStrategy) -> None:
        q = variational.CholeskyVariationalDistribution(len(p.z))
        super().__init__(strategy(self, torch.from_numpy(p.z), q))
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


class Layer(deep_gps.DeepGPLayer):
    """As in GPyTorch's tutorial, or with one Z and one kernel for all of its outputs."""

    def __init__(self, p: Problem, is_inner: bool) -> None:
        m, d = p.z.shape
        outputs = (d,) if is_inner else ()
        copies = () if p.case["shares"] else outputs
        q = variational.CholeskyVariationalDistribution(m, batch_shape=torch.Size(outputs))
        z = torch.from_numpy(p.z).repeat(*copies, 1, 1)
        super().__init__(variational.VariationalStrategy(self, z, q), d, d if is_inner else None)
        self.mean = gpytorch.means.LinearMean(d) if is_inner else gpytorch.means.ConstantMean()
        self.kernel = kernel(p, copies)

    forward = Svgp.forward


class Deep(deep_gps.DeepGP):
    def __init__(self, p: Problem) -> None:
        super().__init__()
        inner = [Layer(p, True) for _ in range(p.case["layers"] - 1)]
        self.layers = torch.nn.ModuleList([*inner, Layer(p, False)])

    def forward(self, x: Any) -> Any:
        for layer in self.layers:
            x = layer(x)
        return x


def step(p: Problem) -> Call:
    model = Svgp(p)
    gaussian = p.likelihood == "gaussian"
    noise = likelihoods.GaussianLikelihood() if gaussian else likelihoods.BernoulliLikelihood()
    return ascent(p, model, gpytorch.mlls.VariationalELBO(noise, model, num_data=len(p.x)))


def deep(p: Problem) -> Call:
    model = Deep(p)
    elbo = gpytorch.mlls.VariationalELBO(likelihoods.GaussianLikelihood(), model, len(p.x))
    draws = gpytorch.settings.num_likelihood_samples(p.case["samples"])
    once = ascent(p, model, gpytorch.mlls.DeepApproximateMLL(elbo))

    def call() -> None:
        with draws:
            once()

    return call


def ascent(p: Problem, model: Any, elbo: Any) -> Call:
    rng = np.random.default_rng(0)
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
    works = {"step": step, "deep": deep, "collapsed": collapsed, "predict": predict}
    serve(gpytorch.__version__, works)
