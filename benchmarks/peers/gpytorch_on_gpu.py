"""Times GPyTorch's step with each of its two strategies, and the card's float64 matrix product.

The argument is a JSON object, which gpu.py makes. The whole table is in the card's memory.
"""

from __future__ import annotations

import json
import sys
import time
from typing import Any

import gpytorch
import torch
from serve import Call, Problem, load
from with_gpytorch import Svgp

STRATEGIES = ["VariationalStrategy", "LargeBatchVariationalStrategy"]


def seconds(call: Call, repeats: int, device: torch.device) -> float:
    def finish(count: int) -> float:
        for _ in range(count):
            call()
        if device.type == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter()

    began = finish(3)
    return (finish(repeats) - began) / repeats


def step(p: Problem, strategy: str, device: torch.device) -> Call:
    model = Svgp(p, getattr(gpytorch.variational, strategy))
    noise = gpytorch.likelihoods.GaussianLikelihood()
    elbo = gpytorch.mlls.VariationalELBO(noise, model, num_data=len(p.x)).to(device)
    x, y = torch.from_numpy(p.x).to(device), torch.from_numpy(p.y[:, 0]).to(device)
    optimiser = torch.optim.Adam(elbo.parameters(), lr=0.01, fused=True)

    def call() -> None:
        rows = torch.randint(len(x), (p.batch,), device=device)
        optimiser.zero_grad()
        (-elbo(model(x[rows]), y[rows])).backward()
        optimiser.step()

    return call


def measure(case: dict[str, Any]) -> dict[str, Any]:
    device, p = torch.device(case["device"]), load(case, "")
    order = 2 * case["m"]
    a = torch.randn(order, order, device=device)
    return {
        "version": gpytorch.__version__,
        "card": torch.cuda.get_device_name() if device.type == "cuda" else "the host",
        "dgemm": 2 * order**3 / seconds(lambda: a @ a, 10, device),
        "steps": {name: seconds(step(p, name, device), 10, device) for name in STRATEGIES},
    }


if __name__ == "__main__":
    torch.set_default_dtype(torch.float64)
    print(json.dumps(measure(json.loads(sys.argv[1]))))
