"""Runs the libFuzzer targets, starting from the files that the tests made."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable

CTF_MAGICS = (b"\xf2\xdf", b"\xdf\xf2", b"\xf1\xcf", b"\xcf\xf1")
BTF_MAGICS = (b"\x9f\xeb", b"\xeb\x9f")
CTF_ARCHIVE_MAGIC = b"\xeb\x3e\x62\xd7"
MAX_SEEDS = 400
SUPPRESSION = re.compile(rb"\s*(struct|symbol|function|enum) [\w*@ ]+\n")


def has_ctf(seed: bytes) -> bool:
    return seed.startswith((*CTF_MAGICS, CTF_ARCHIVE_MAGIC)) or b"ctf\0" in seed


def is_list(seed: bytes) -> bool:
    is_short_text = len(seed) < 80 and b"\0" not in seed
    return seed.startswith((b"!<", CTF_ARCHIVE_MAGIC, b"\xff\xfe")) or is_short_text


TARGETS: dict[str, Callable[[bytes], bool]] = {
    "dwarf": lambda seed: b"debug_info\0" in seed,
    "dictionary": has_ctf,
    "btf": lambda seed: seed.startswith(BTF_MAGICS) or b".BTF.base\0" in seed,
    "archive": lambda seed: is_list(seed) or (b"ctf\0" in seed and b"debug" not in seed),
    "round_trip": has_ctf,
    "library": lambda seed: has_ctf(seed) or seed.startswith(BTF_MAGICS),
    "baseline": lambda seed: seed.startswith(b"ctfkit-abi"),
    "suppressions": lambda seed: SUPPRESSION.match(seed) is not None,
    "core": lambda seed: b"ELIFCORE" in seed,
    "debug_file": lambda seed: has_ctf(seed) or b".BTF\0" in seed,
    "symbol_list": lambda seed: re.match(rb"[0-9a-f]{8,16} \w ", seed) is not None,
    "command_line": lambda seed: seed.startswith(b"-"),
}


def fuzz(target: str, options: argparse.Namespace) -> bool:
    corpus = options.build / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = [path for path in sorted(options.seeds.iterdir()) if TARGETS[target](path.read_bytes())]
    if not seeds:
        sys.exit(f"{options.seeds} has no seeds for {target}")
    for mode, path in enumerate(seeds[:MAX_SEEDS]):
        (corpus / path.name).write_bytes(path.read_bytes() + bytes([mode % 256]))

    command = [options.build / "tests" / "fuzz" / f"fuzz-{target}", corpus, "-close_fd_mask=3"]
    command += [f"-max_total_time={options.seconds}", f"-seed={options.seed}", "-timeout=25"]
    command += ["-entropic=0"]  # its bookkeeping would take nine tenths of the time
    command += ["-malloc_limit_mb=512", f"-artifact_prefix={options.build}/{target}-"]
    environment = {**os.environ, "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1"}
    with tempfile.TemporaryDirectory(prefix="ctfkit-") as folder:
        result = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
        )
    lines = result.stderr.splitlines()
    if result.returncode:
        lines = [line for line in lines if not re.match(r"#\d+\t|\tNEW_FUNC", line)]
        print(f"{target}: FAILED", *lines[-120:], sep="\n", flush=True)
    else:
        print(f"{target}: {lines[-1]}", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=lambda text: Path(text).resolve(), required=True)
    parser.add_argument("--seeds", type=Path, required=True)
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--seed", type=int, default=0, help="of the mutations; 0 picks one")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("targets", nargs="*", default=list(TARGETS))
    options = parser.parse_args()
    if not set(options.targets) <= set(TARGETS):
        parser.error(f"the targets are {', '.join(TARGETS)}")
    with ThreadPoolExecutor(options.jobs) as pool:
        return 0 if all(list(pool.map(lambda name: fuzz(name, options), options.targets))) else 1


if __name__ == "__main__":
    sys.exit(main())
