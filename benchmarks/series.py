"""The quality, speed and memory of the series commands."""

from __future__ import annotations

import time
from pathlib import Path

from environments import python
from harness import PROGRAM, Words, machine, mpirun, output, publish, table, with_peak_memory

RATE = 16_000
LENGTHS = (10**6, 10**7)


def quality(data: Path, folder: Path) -> None:
    script = Path(__file__).with_name("series_quality.py")
    print(output([python("plots"), script, data / "audio", folder]))


def measure(folder: Path, samples: int) -> dict[str, tuple[float, float]]:
    """Each command's seconds, with start-up, and the peak megabytes of its larger rank."""
    sound, gaps, run = folder / "long.wav", folder / "gaps.csv", folder / "run"
    gaps.write_text("".join(f"{start},240\n" for start in range(RATE // 2, samples - 240, RATE)))
    out = ["--out", folder / "out.wav"]
    commands: dict[str, Words] = {
        "synthesize": ["--model", folder / "source", "--seconds", samples / RATE, "--out", sound],
        "fit": ["--data", sound, "--gaps", gaps, "--out", run, "--overwrite"],
        "impute": ["--model", run, "--data", sound, "--gaps", gaps, *out],
        "denoise": ["--data", sound, *out],
    }
    found = {}
    for name, options in commands.items():
        began = time.perf_counter()
        peak = with_peak_memory([PROGRAM, "series", name, *options], mpirun(2), folder / "peak")
        found[name] = time.perf_counter() - began, peak
    return found


def speed(data: Path, folder: Path) -> None:
    speech = data / "audio" / "speech.wav"
    output([PROGRAM, "series", "fit", "--data", speech, "--out", folder / "source"])
    short, long = (measure(folder, samples) for samples in LENGTHS)
    rows = [
        [
            f"`{name}`",
            f"{short[name][0]:.1f}",
            f"{seconds:.1f}",
            f"{seconds / short[name][0]:.1f}",
            f"{LENGTHS[1] / RATE / seconds:.0f}",
            f"{peak:.0f}",
        ]
        for name, (seconds, peak) in long.items()
    ]
    header = ["command", "1e6 samples, s", "1e7, s", "ratio", "× real time", "peak MB a rank"]
    publish("series.md", "speed", f"On {machine()}.\n\n{table(header, rows)}")
