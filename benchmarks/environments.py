"""Python environments of their own for the peers and for plotting."""

from __future__ import annotations

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from harness import PROGRAM, ROOT, WORK, Words, build, output, shell

PACKAGES = {
    # GPflow needs NumPy 1, and later TensorFlow builds need NumPy 2.
    "gpflow": ["gpflow", "tensorflow==2.19.*", "tf-keras==2.19.*", "setuptools<80", "scikit-learn"],
    "botorch": ["botorch"],
    "gpboost": ["gpboost"],
    "gpjax": ["gpjax", "optax"],
    "gpytorch": ["gpytorch"],
    "gpytorch_1.14": ["gpytorch==1.14"],
    "lightgbm": ["lightgbm"],
    "plots": ["matplotlib"],
}
# PyTorch's wheels bring MKL and gigabytes of CUDA. conda-forge has CPU builds on either BLAS.
TORCH_BUILDS = {
    "openblas": ["pytorch=*=cpu_generic*", "libblas=*=*openblas"],
    "mkl": ["pytorch=*=cpu_mkl*"],
}


def torch_variants() -> list[str]:
    return list(TORCH_BUILDS) if shutil.which("micromamba") else ["wheel"]


def python(name: str, variant: str = "") -> Path:
    """The interpreter of an environment, which is made on first use."""
    is_conda = variant in TORCH_BUILDS
    home = WORK / "environments" / (f"{name}-{variant}" if is_conda else name)
    if not (home / "ready").exists():
        print(f"Installing {home.name}", flush=True)
        shutil.rmtree(home, ignore_errors=True)
        if is_conda:
            wanted = ["python=3.11", "pip", *TORCH_BUILDS[variant]]
            output(["micromamba", "create", "-qy", "-p", home, "-c", "conda-forge", *wanted])
        else:
            output([sys.executable, "-m", "venv", home])
        output([home / "bin" / "python", "-m", "pip", "install", "--quiet", *PACKAGES[name]])
        (home / "ready").touch()
    return home / "bin" / "python"


def own_python() -> Words:
    """The command of an interpreter that imports ShardGP from the build folder."""
    interpreter = ROOT / "build-python" / "bin" / "python"
    shell("python_environment")
    build("build", "-DSHARDGP_PYTHON=ON", f"-DPython_EXECUTABLE={interpreter}")
    return ["env", f"PYTHONPATH={PROGRAM.with_name('python')}", interpreter]


def plot(name: str, panels: list[dict[str, Any]]) -> str:
    """Draws docs/images/NAME.png, and returns the Markdown that shows it."""
    image = ROOT / "docs" / "images" / f"{name}.png"
    image.parent.mkdir(exist_ok=True)
    output([python("plots"), Path(__file__).with_name("plot.py"), image, json.dumps(panels)])
    return f"\n![{'; '.join(panel['title'] for panel in panels)}](images/{image.name})\n"
