"""Scores the series commands on two recordings. Usage: series_quality.py AUDIO_FOLDER WORK_FOLDER

It needs NumPy and Matplotlib, so series.py runs it in an environment that has them.
"""

from __future__ import annotations

import sys
import wave
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import PROGRAM, ROOT, Words, output, publish, table
from matplotlib.figure import Figure
from numpy.typing import NDArray

Array = NDArray[np.float64]

RATE = 16_000
SPACING = 4000
SHIFTS = range(0, SPACING, 500)
CONTEXT = 512
ORDER = 200


def read_wav(path: Path) -> Array:
    with wave.open(str(path)) as sound:
        assert sound.getparams()[:3] == (1, 2, RATE), f"{path} must be mono, 16 bits, 16 kHz"
        return np.frombuffer(sound.readframes(sound.getnframes()), "<i2") / 32768


def write_csv(path: Path, header: str, *columns: object) -> Path:
    np.savetxt(path, np.array(columns).T, "%.17g", ",", header=header, comments="")
    return path


def result(folder: Path, *command: object) -> Array:
    """The mean and variance that a command writes, as two rows."""
    output([PROGRAM, *command, "--out", folder / "out.csv"])
    return np.loadtxt(folder / "out.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T


def scores(truth: Array, moments: Array) -> tuple[float, float]:
    """The SNR in dB, and the share of the samples that lie in their 95% intervals."""
    squares = (truth - moments[0]) ** 2
    snr = 10 * np.log10(truth @ truth / squares.sum())
    return float(snr), float(np.mean(squares <= 1.96**2 * moments[1]))


@dataclass(frozen=True)
class Trial:
    """One placement of gaps in a recording. Each method gives the moments of their samples."""

    sound: Path
    folder: Path
    y: Array
    length: int
    shift: int

    @property
    def starts(self) -> range:
        return range(SPACING + self.shift, len(self.y) - self.length - 2 * CONTEXT + 1, SPACING)

    @property
    def missing(self) -> list[int]:
        return [start + i for start in self.starts for i in range(self.length)]

    def chain(self, *options: object) -> Array:
        lengths = [self.length] * len(self.starts)
        gaps = write_csv(self.folder / "gaps.csv", "start,length", self.starts, lengths)
        data, run = ["--data", self.sound, "--gaps", gaps], self.folder / "chain"
        output([PROGRAM, "series", "fit", *data, "--out", run, "--overwrite"])
        filled = result(self.folder, "series", "impute", "--model", run, *data, *options)
        return filled[:, self.missing]

    def sparse_gp(self) -> Array:
        times = np.delete(np.arange(len(self.y)), self.missing)
        known = write_csv(self.folder / "known.csv", "t,y", times, self.y[times])
        wanted = write_csv(self.folder / "wanted.csv", "t", self.missing)
        run = self.folder / "sparse"
        options = ["--kernel", "matern32", "--inducing", 512, "--batch-size", 1024, "--steps", 150]
        output([PROGRAM, "train", "--data", known, "--out", run, "--overwrite", *options])
        return result(self.folder, "predict", "--model", run, "--data", wanted)

    def autoregression(self) -> Array:
        windows = (self.y[s - CONTEXT : s + self.length + CONTEXT] for s in self.starts)
        return np.hstack([least_squares_fill(window) for window in windows])


def least_squares_fill(window: Array) -> Array:
    """Fits a predictor to both sides, in both directions, and minimises its errors over the gap."""
    sides = window[:CONTEXT], window[-CONTEXT:]
    forward = np.vstack([np.lib.stride_tricks.sliding_window_view(s, ORDER + 1) for s in sides])
    rows = np.vstack([forward, forward[:, ::-1]])
    past = rows[:, :-1]
    taps = np.append(-np.linalg.solve(past.T @ past, past.T @ rows[:, -1]), 1)
    innovation = np.sum((forward @ taps) ** 2) / (len(forward) - ORDER)
    errors = np.zeros((len(window) - ORDER, len(window)))
    for i, row in enumerate(errors):
        row[i : i + ORDER + 1] = taps
    inside = errors[:, CONTEXT:-CONTEXT]
    known = errors[:, :CONTEXT] @ sides[0] + errors[:, -CONTEXT:] @ sides[1]
    covariance = np.linalg.inv(inside.T @ inside)
    return np.array([-covariance @ (inside.T @ known), innovation * np.diag(covariance)])


METHODS: dict[str, Callable[[Trial], Array]] = {
    "`series impute`": Trial.chain,
    "`series impute --refit false`": lambda trial: trial.chain("--refit", "false"),
    f"least-squares AR({ORDER})": Trial.autoregression,
    "`train`, Matérn 3/2, m=512": Trial.sparse_gp,
}


def imputation(speech: Path, folder: Path) -> str:
    y, rows = read_wav(speech), []
    for name, method in METHODS.items():
        cells: list[object] = [name]
        for length in (240, 800):
            trials = [Trial(speech, folder, y, length, shift) for shift in SHIFTS]
            snr, covered = np.array([scores(y[t.missing], method(t)) for t in trials]).T
            cells += [f"{snr.mean():.1f} ({snr.min():.1f} to {snr.max():.1f})"]
            cells += [f"{covered.mean():.2f}"]
        rows.append(cells)
    return table(["method", "15 ms: SNR, dB", "coverage", "50 ms: SNR, dB", "coverage"], rows)


def denoising(speech: Path, folder: Path) -> str:
    y = read_wav(speech)
    rows: list[Words] = []
    for level in (0, 10):
        noise = np.random.default_rng(level).standard_normal(len(y))
        noise *= np.sqrt(y @ y / (noise @ noise) / 10 ** (level / 10))
        noisy = write_csv(folder / "noisy.csv", "y", y + noise)
        snr, covered = scores(y, result(folder, "series", "denoise", "--data", noisy))
        rows.append([level, f"{snr:.1f}", f"{covered:.2f}"])
    return table(["SNR before, dB", "SNR after, dB", "coverage"], rows)


def welch(y: Array) -> Array:
    """In dB, from segments of 512 samples that overlap by half, each without its mean."""
    segments = np.lib.stride_tricks.sliding_window_view(y, 512)[::256]
    window = np.hanning(513)[:-1]
    power = np.abs(np.fft.rfft((segments - segments.mean(1, keepdims=True)) * window)) ** 2
    return np.array(10 * np.log10(2 * power.mean(0) / (window @ window) / RATE))


def synthetic(rain: Path, folder: Path) -> Array:
    run, new = folder / "rain", folder / "new.wav"
    output([PROGRAM, "series", "fit", "--data", rain, "--out", run, "--overwrite"])
    output([PROGRAM, "series", "synthesize", "--model", run, "--seconds", 10, "--out", new])
    return read_wav(new)


def picture(trial: Trial, rain: Array, new: Array) -> None:
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=[3, 2])
    moments = trial.chain().reshape(2, -1, trial.length)
    truths = trial.y[trial.missing].reshape(-1, trial.length)
    louder = np.argsort(truths.var(1))[len(truths) // 2 :]
    k = sorted(louder, key=lambda k: scores(truths[k], moments[:, k]))[len(louder) // 2]
    around = np.arange(-CONTEXT // 2, trial.length + CONTEXT // 2)
    ms, reach = np.arange(trial.length) * 1e3 / RATE, 1.96 * np.sqrt(moments[1, k])
    left.fill_between(ms, moments[0, k] - reach, moments[0, k] + reach, alpha=0.2, label="95% band")
    left.plot(around * 1e3 / RATE, trial.y[trial.starts[k] + around], "0.4", lw=1, label="speech")
    left.plot(ms, moments[0, k], "C0", label="fill")
    left.set(title="A 15 ms gap", xlabel="ms")
    hertz = np.fft.rfftfreq(512, 1 / RATE)
    right.plot(hertz, welch(rain), "0.4", lw=1, label="recorded")
    right.plot(hertz, welch(new), "C0", lw=1, label="synthetic")
    right.set(title="The spectrum of rain", xlabel="Hz", ylabel="dB")
    for axes in (left, right):
        axes.legend(frameon=False)
    figure.savefig(ROOT / "docs" / "images" / "series.png", dpi=90)


def main() -> None:
    audio, folder = map(Path, sys.argv[1:])
    speech, rain = audio / "speech.wav", audio / "rain.wav"
    new = synthetic(rain, folder)
    apart = np.abs(welch(new) - welch(read_wav(rain))).mean()
    sentence = f"The two spectra differ by {apart:.2f} dB, in mean absolute difference.\n"
    publish("series.md", "synthesis", sentence)
    picture(Trial(speech, folder, read_wav(speech), 240, 0), read_wav(rain), new)
    publish("series.md", "denoising", denoising(speech, folder))
    publish("series.md", "imputation", imputation(speech, folder))


if __name__ == "__main__":
    main()
