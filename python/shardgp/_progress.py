"""Training's messages, as Python shows such things."""

from __future__ import annotations

import warnings

from ._core import Monitor, Progress


def monitor(verbose: bool) -> Monitor:
    result = Monitor()
    result.warn = lambda sentence: warnings.warn(sentence, stacklevel=4)
    if verbose:
        result.notice = lambda sentence: print(sentence, flush=True)
        result.progress = _Lines()
    return result


class _Lines:
    """Prints a line for each target: every second at first, and in the end every half minute."""

    def __init__(self) -> None:
        self._due: dict[str, float] = {}

    def __call__(self, at: Progress) -> bool:
        if at.seconds >= self._due.get(at.target, 0) or at.finished:
            self._due[at.target] = at.seconds + min(max(at.seconds / 5, 1), 30)
            scores = "".join(f", validation {name} {value:.5g}" for name, value in at.validation)
            line = f"{at.target}: step {at.step}, objective {at.objective:.4f}, {at.seconds:.1f}s"
            print(line + scores, flush=True)
        return True
