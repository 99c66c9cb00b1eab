"""Debug files from stored types, and converting a whole tree."""

import shutil
from pathlib import Path

from bench.inputs import fetch_kernel
from bench.measure import Cost, measure, run_once
from bench.peers import report

TREE_SIZE = 1000


def debug_file(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_kernel(inputs)
    convert = "ctfconvert --kernel -o archive inputs/vmlinux"
    run_once(f"{convert}; nm -n inputs/vmlinux >System.map", scratch)
    run_once("objcopy --only-keep-debug inputs/vmlinux real.debug", scratch)
    for source in ("--symbols=System.map archive", "inputs/vmlinux"):
        ours, peer = measure([f"ctf2dwarf -o out {source}", convert], scratch, rounds)
        report(f"ctf2dwarf {source}", ours, "ctfconvert", peer)
        size, whole = ((scratch / name).stat().st_size for name in ("out", "real.debug"))
        print(f"  {size / 1e6:.1f} MB, or {size / whole:.1%} of the kernel's own debug file")


def tree(inputs: Path, scratch: Path, rounds: int) -> None:
    """The files are the kernel's modules. Each round works on a fresh copy, which is not timed."""
    fetch_kernel(inputs)
    modules = sorted((inputs / "modules").rglob("*.ko"))[:TREE_SIZE]
    commands = {"ctfconvert": "ctfconvert tree", "strip": "strip -g tree/*"}
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(min(rounds, 3)):
        for name, command in commands.items():
            shutil.rmtree(scratch / "tree", ignore_errors=True)
            (scratch / "tree").mkdir()
            for module in modules:
                shutil.copy(module, scratch / "tree")
            costs[name].append(run_once(command, scratch))
    ours, peer = (sorted(each)[len(each) // 2] for each in costs.values())
    report(f"a tree of {len(modules)} modules", ours, "strip -g", peer)
