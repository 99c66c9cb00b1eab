"""What it costs to adopt ctfkit: a build under ctfcc, and a question through libctfkit."""

import itertools
import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple, Sequence

from bench.inputs import fetch_kernel
from bench.measure import run_once

HERE = Path(__file__).resolve().parent


class Times(NamedTuple):
    wall: float
    processor: float


def timed(command: list[str], folder: Path) -> Times:
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"{command} failed")
    return Times(time.perf_counter() - start, usage.ru_utime + usage.ru_stime)


def median_of(runs: Sequence[Times]) -> Times:
    walls, processors = [run.wall for run in runs], [run.processor for run in runs]
    return Times(statistics.median(walls), statistics.median(processors))


def compare(commands: dict[str, list[str]], folder: Path, rounds: int) -> None:
    """Runs them in turns, and shows each one's medians against the first's."""
    runs = [[timed(command, folder) for command in commands.values()] for _ in range(rounds)]
    medians = [median_of(each) for each in zip(*runs)]
    for name, times in zip(commands, medians):
        wall, processor = (ours / first - 1 for ours, first in zip(times, medians[0]))
        print(
            f"  {name:12} {times.wall:8.4f} s ({wall:+.1%}),"
            f" {times.processor:8.4f} s of processor ({processor:+.1%})"
        )


def fetch_binutils(folder: Path) -> Path:
    source = folder / "binutils"
    if not source.exists():
        work = folder / "binutils-package"
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
        run_once(
            """apt-get -qq download binutils-source; dpkg-deb --extract ./*.deb .; mkdir source
            tar --strip-components=1 -C source -xf usr/src/binutils/binutils-*.tar.xz""",
            work,
        )
        (work / "source").rename(source)
        shutil.rmtree(work)
    return source


def launcher(inputs: Path, scratch: Path, rounds: int) -> None:
    configure = fetch_binutils(inputs) / "libiberty/configure"
    run_once(f"{configure} CC=gcc", scratch)
    programs = "test-demangle test-pexecute test-expandargv test-strtol"
    for cc, flags in itertools.product(("gcc", "clang"), ("-O2 -g", "-O2")):
        print(f"\nlibiberty and its test programs with {cc} {flags}, two jobs")
        commands = {}
        for compiler in (cc, f"ctfcc {cc}", *["gcc -gctf"] * (cc == "gcc")):
            make = f"make -s -j2 CC='{compiler}' CFLAGS='{flags} -w'"
            script = f"make -s mostlyclean; {make} libiberty.a; {make} -C testsuite {programs}"
            commands[compiler] = ["sh", "-ec", script]
        compare(commands, scratch, rounds)


def build_library_client(scratch: Path) -> None:
    """Makes `libctf` and `libctfkit`, which lay out a struct through the library of their name."""
    built = Path(shutil.which("ctfcc") or "").parent / "lib/api"
    cc = f"cc -O2 -I{HERE.parents[1]} {HERE}/lay_out.c"
    run_once(f"{cc} -o libctf -DWITH_LIBCTF -lctf", scratch)
    run_once(f"{cc} -o libctfkit -L{built} -Wl,-rpath,{built} -lctfkit", scratch)


def library(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_kernel(inputs)
    build_library_client(scratch)
    run_once("ctfconvert --kernel -o ctfa inputs/vmlinux inputs/modules/", scratch)
    print("\nopening the kernel's archive and laying out struct task_struct")
    commands = {
        name: [f"./{name}", "ctfa", "struct task_struct"] for name in ("libctf", "libctfkit")
    }
    compare(commands, scratch, 40 * rounds)
    for name in commands:
        costs = [run_once(f"exec ./{name} ctfa 'struct task_struct'", scratch) for _ in range(41)]
        peak = statistics.median(cost.mebibytes for cost in costs)
        print(f"  {name:10} {peak:.2f} MiB, {len(costs[0].output.splitlines())} members")
