"""Measures ctfkit beside its peers, and at ten times the usual sizes."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from bench import adoption, gate, peers, routes, scaling, shipping

PARTS = {
    part.__name__: part
    for part in (
        peers.linux,
        peers.clang,
        peers.zlib,
        peers.vmlinux,
        peers.arm64,
        peers.threads,
        peers.archives,
        peers.objects,
        peers.merge,
        routes.programs,
        routes.dwarf,
        scaling.scaling,
        adoption.launcher,
        adoption.library,
        gate.abi,
        gate.queries,
        gate.packages,
        shipping.debug_file,
        shipping.tree,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--inputs", type=Path, help="where to keep them (default: build/inputs)")
    parser.add_argument("--rounds", type=int, default=5, help="the median is shown (default: 5)")
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    options = parser.parse_args()
    if not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")

    build = options.build.resolve()
    os.environ["PATH"] = os.pathsep.join([str(build), str(build / "tests"), os.environ["PATH"]])
    versions = "ctfconvert --version; echo pahole $(pahole --version); ld --version | head -n 1"
    subprocess.run(["sh", "-c", versions], check=True)
    inputs = (options.inputs or build / "inputs").resolve()
    for name in options.parts:
        with tempfile.TemporaryDirectory(prefix="ctfkit-") as scratch:
            Path(scratch, "inputs").symlink_to(inputs)
            PARTS[name](inputs, Path(scratch), options.rounds)


if __name__ == "__main__":
    main()
