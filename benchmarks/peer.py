"""A peer library in a process of its own, which stays warm between measurements."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from environments import python, torch_variants
from harness import ONE_CORE, WORK

ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false",
}
# By default glibc returns each large temporary to the system, and it is faulted in again.
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**36)}


class Peer:
    """`name` is a key of environments.PACKAGES, in any letter case."""

    def __init__(self, name: str, variant: str, keeps_memory: bool = True) -> None:
        self.name, self.variant = name, variant
        script = Path(__file__).parent / "peers" / f"with_{name.lower().partition('_')[0]}.py"
        command = [*ONE_CORE, str(python(name.lower(), variant)), str(script)]
        self.log = WORK / f"{name}-{variant}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=os.environ | ONE_THREAD | (KEEP_MEMORY if keeps_memory else {}),
            )

    def ask(self, case: dict[str, Any], repeats: int = 1) -> Any:
        assert self.process.stdin and self.process.stdout
        request = {"case": case, "variant": self.variant, "repeats": repeats}
        print(json.dumps(request, default=str), file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        if not reply:
            raise RuntimeError(f"{self.name} failed; see {self.log}")
        return json.loads(reply)

    def close(self) -> None:
        self.process.communicate()


def start_peers() -> list[Peer]:
    variants = {"GPyTorch": torch_variants(), "GPflow": ["graph", "xla"], "GPJax": ["jit"]}
    return [Peer(name, variant) for name, own in variants.items() for variant in own]
