"""Results of the peers, which are kept in results/ so that each is run only once."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from environments import python
from harness import Words, output
from peer import KEEP_MEMORY, ONE_THREAD

HERE = Path(__file__).parent


def kept(peer: str, key: str, script: str, arguments: Words) -> dict[str, Any]:
    """What a script of peers/ prints. It is run, on one thread, if the peer's file lacks `key`."""
    path = HERE / "results" / f"{peer}.json"
    results = json.loads(path.read_text()) if path.exists() else {}
    if key not in results:
        print(f"Training {peer}: {key}", flush=True)
        variables = [f"{name}={value}" for name, value in (ONE_THREAD | KEEP_MEMORY).items()]
        printed = output(["env", *variables, python(peer), HERE / "peers" / script, *arguments])
        results[key] = json.loads(printed.splitlines()[-1])
        lines = [f" {json.dumps(label)}: {json.dumps(results[label])}" for label in sorted(results)]
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return dict(results[key])
