from collections.abc import Callable
from os import PathLike

import numpy as np
from numpy.typing import NDArray

_Array = NDArray[np.float64]

__version__: str

class Column:
    def __init__(self, name: str, levels: list[str], is_date: bool, is_text: bool, /) -> None: ...
    name: str
    levels: list[str]
    is_date: bool

class Prediction:
    mean: _Array
    variance: _Array
    lower: _Array
    upper: _Array
    latent_mean: _Array
    latent_variance: _Array
    probabilities: _Array

class Gradients:
    mean: _Array
    variance: _Array

class Model:
    @staticmethod
    def load(path: str | PathLike[str], threads: int = 1, /) -> Model: ...
    def save(self, path: str | PathLike[str], /) -> None: ...
    def inputs(self) -> list[Column]: ...
    def targets(self) -> list[Column]: ...
    def noise_column(self) -> str: ...
    def offset_column(self) -> str: ...
    def imputes(self) -> bool: ...
    def description(self) -> str: ...
    def recode(
        self, table: _Array, columns: list[Column], missing: str, allow_unseen: bool, /
    ) -> _Array: ...
    def warnings(self, x: _Array, /) -> list[str]: ...
    def quantile(self, x: _Array, probability: float, target: int, /) -> _Array: ...
    def predict(self, x: _Array, target: int, intervals: bool, /) -> Prediction: ...
    def covariance(self, x: _Array, target: int, /) -> _Array: ...
    def target_covariance(self, x: _Array, latent: bool, /) -> _Array: ...
    def gradients(self, x: _Array, target: int, /) -> Gradients: ...
    def sample(
        self, x: _Array, draws: int, seed: int, target: int, latent: bool, first_row: int, /
    ) -> _Array: ...

class Progress:
    target: str
    step: int
    finished: bool
    objective: float
    seconds: float
    validation: list[tuple[str, float]]

class Monitor:
    progress: Callable[[Progress], bool]
    notice: Callable[[str], None]
    warn: Callable[[str], None]

class Run:
    def finished(self) -> bool: ...
    def steps(self) -> int: ...
    def model(self) -> Model: ...
    def summary(self) -> str: ...

def train(
    x: _Array,
    y: _Array,
    options: dict[str, str],
    monitor: Monitor,
    columns: list[Column],
    comm: object,
    /,
) -> Run: ...

class TargetEvaluation:
    target: str
    scores: list[tuple[str, float]]
    confusion: list[list[int]]
    verdict: str
    rows: int

class Evaluation:
    rows: int
    dropped_rows: int
    targets: list[TargetEvaluation]

def evaluate(
    model: Model, x: _Array, y: _Array, options: dict[str, str], monitor: Monitor, /
) -> Evaluation: ...

class SobolIndex:
    value: float
    lower: float
    upper: float

class Sensitivity:
    first_order: list[SobolIndex]
    total: list[SobolIndex]

class InputVariation:
    def __init__(
        self, input: str, distribution: str, a: float, b: float, levels: list[str], is_date: bool, /
    ) -> None: ...

class Suggestions:
    inputs: list[Column]
    runs: list[list[float]]
    candidates: list[int]

_Variations = list[InputVariation]

def update(
    model: Model, x: _Array, y: _Array, options: dict[str, str], monitor: Monitor, comm: object, /
) -> Model: ...
def first_design(
    bounds: _Variations, count: int, options: dict[str, str], monitor: Monitor, /
) -> Suggestions: ...
def suggest(
    model: Model,
    count: int,
    bounds: _Variations,
    options: dict[str, str],
    monitor: Monitor,
    comm: object,
    /,
) -> Suggestions: ...
def suggest_among(
    model: Model, count: int, x: _Array, options: dict[str, str], monitor: Monitor, comm: object, /
) -> Suggestions: ...
def optimize(
    model: Model, bounds: _Variations, options: dict[str, str], monitor: Monitor, comm: object, /
) -> str: ...
def propagate(
    model: Model, inputs: _Variations, options: dict[str, str], monitor: Monitor, comm: object, /
) -> str: ...
def sensitivity_over(
    model: Model,
    inputs: _Variations,
    target: int | None,
    options: dict[str, str],
    monitor: Monitor,
    /,
) -> list[Sensitivity]: ...

class SeriesEstimate:
    mean: _Array
    variance: _Array

class SeriesModel:
    @staticmethod
    def fit(
        series: _Array, options: dict[str, str], monitor: Monitor, comm: object, /
    ) -> SeriesModel: ...
    @staticmethod
    def load(path: str | PathLike[str], /) -> SeriesModel: ...
    def save(self, path: str | PathLike[str], /) -> None: ...
    def finished(self) -> bool: ...
    def description(self) -> str: ...
    def impute(
        self, series: _Array, options: dict[str, str], monitor: Monitor, /
    ) -> SeriesEstimate: ...
    def denoise(
        self, series: _Array, options: dict[str, str], monitor: Monitor, /
    ) -> SeriesEstimate: ...
    def synthesize(self, samples: int, seed: int, /) -> _Array: ...
