"""Fills FOLDER/valid and FOLDER/invalid with BTF, by what `ctfdump --check` says of each file."""

import subprocess
import sys
from pathlib import Path
from typing import Iterator, Optional

from support import harness, wild

SEEDS = range(300)


def run(*command: object, given: Optional[bytes] = None) -> bool:
    words = [str(word) for word in command]
    result = subprocess.run(words, input=given, env=harness.ENVIRONMENT, capture_output=True)
    return result.returncode == 0


def samples(scratch: Path) -> Iterator[tuple[str, bytes]]:
    source, output = scratch / "source", scratch / "output"
    for seed in SEEDS:
        for kind in (wild.btf, wild.nested_btf, wild.ctf):
            source.write_bytes(kind(seed))
            if kind != wild.ctf:
                yield f"{kind.__name__}-{seed}", source.read_bytes()
            if run("ctfmerge", "--format=btf", "--raw", "-o", output, source):
                yield f"from-{kind.__name__}-{seed}", output.read_bytes()
        yield f"damaged-{seed}", wild.damaged(wild.btf(seed), seed)
        program = wild.source(seed).encode()
        run("gcc", "-g", "-w", "-xc", "-c", "-o", source, "-", given=program)
        if run("btfconvert", "--btf_features=+layout", f"--btf_encode_detached={output}", source):
            yield f"from-c-{seed}", output.read_bytes()
            yield f"damaged-c-{seed}", wild.damaged(output.read_bytes(), seed)
    source.unlink()
    output.unlink()


def main(folder: Path) -> None:
    for verdict in ("valid", "invalid"):
        (folder / verdict).mkdir(parents=True)
    for name, content in samples(folder):
        (folder / name).write_bytes(content)
        verdict = "valid" if run("ctfdump", "--check", folder / name) else "invalid"
        (folder / name).rename(folder / verdict / name)


main(Path(sys.argv[1]))
