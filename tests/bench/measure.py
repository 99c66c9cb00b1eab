"""Times commands in turns, so that a slow spell of the machine falls on all of them."""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    mebibytes: float  # the peak resident size of the largest process
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:7.3f} s {self.mebibytes:5.0f} MiB"


def run_once(script: str, folder: Path) -> Cost:
    command = ["time", "-f", "%M", "sh", "-ec", script]
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if result.returncode:
        sys.exit(f"{script}\n{result.stderr[-2000:]}")
    return Cost(seconds, int(result.stderr.split()[-1]) / 1024, result.stdout)


def measure(scripts: list[str], folder: Path, rounds: int) -> list[Cost]:
    """The median run of each. One more round comes first, to warm the cache."""
    runs = [[run_once(script, folder) for script in scripts] for _ in range(rounds + 1)]
    return [sorted(costs)[rounds // 2] for costs in zip(*runs[1:])]
