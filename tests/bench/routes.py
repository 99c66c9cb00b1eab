"""Each route through ctfkit beside its plain one, so that none is slow unnoticed."""

import os
import re
import shutil
from pathlib import Path

from bench.adoption import build_library_client, fetch_binutils
from bench.inputs import ROOT, fetch_kernel
from bench.measure import measure, run_once

FORMATS = ("gnu", "freebsd", "btf", "netbsd", "illumos")
WIDE_FORMATS = FORMATS[:3]  # the others cannot number a kernel's types
# Each reads what the first wrote.
COMMANDS = (
    "ctfconvert -j1 --format={format} --raw -o {format} {input}",
    "ctfmerge -j1 --format={format} --raw -o merged {format}",
    "ctfdump {format} >/dev/null",
    "ctfdump --json {format} >/dev/null",
    "ctfdump -c {format} >/dev/null",
    "ctfdump --check {format}",
    "ctfdump --type='{type}' {format}",
    "ctfdiff {format} {format}",
    "./libctfkit {format} '{type}'",
)
FLAVOURS = {
    "plain": "",
    "split": "-gsplit-dwarf",
    "type-units": "-fdebug-types-section",
    "lto": "-flto",
}


def programs(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_kernel(inputs)
    build_library_client(scratch)
    run_once(f"cc -g -o small {ROOT}/docs/example/main.c {ROOT}/docs/example/trace.c", scratch)
    for path, name, formats in (
        ("small", "struct server", FORMATS),
        ("inputs/vmlinux", "struct task_struct", WIDE_FORMATS),
    ):
        print(f"\nmilliseconds for {path}:", *formats)
        for command in COMMANDS:
            scripts = [command.format(format=each, input=path, type=name) for each in formats]
            costs = measure(scripts, scratch, rounds)
            print(*(f"{1000 * cost.seconds:8.1f}" for cost in costs), "", command.split(" {")[0])


def build_flavours(inputs: Path) -> Path:
    """libbfd for five machines, as `FLAVOUR/libbfd.so`."""
    folder, source = inputs / "bfd", fetch_binutils(inputs)
    for name, flags in FLAVOURS.items():
        if (folder / name / "libbfd.so").exists():
            continue
        (folder / name).mkdir(parents=True, exist_ok=True)
        targets = "aarch64-linux-gnu,powerpc64le-linux-gnu,riscv64-linux-gnu,s390x-linux-gnu"
        run_once(
            f"""export CFLAGS='-O1 -g -w {flags}'
            {source}/configure --with-pic --disable-nls --enable-targets={targets}
            make -s -j{os.cpu_count()} MAKEINFO=true all-bfd
            cc $CFLAGS -shared -o libbfd.so bfd/*.o""",
            folder / name,
        )
    return folder


def dwarf(inputs: Path, scratch: Path, rounds: int) -> None:
    """The first file is the plain one, against which the others' cost for a byte is shown."""
    folder = build_flavours(inputs)
    files = {f"libbfd, {name}": str(folder / name / "libbfd.so") for name in FLAVOURS}
    plain = files["libbfd, plain"]
    run_once(f"dwz -o dwz {plain}; cp {plain} a; cp {plain} b; dwz -m common a b", scratch)
    files |= {"libbfd, dwz": "dwz", "libbfd, dwz -m": "a"}
    files["glibc"] = run_once("cc -print-file-name=libc.so.6", scratch).output.strip()
    files["Python"] = shutil.which("python3", path="/usr/bin") or ""
    scripts = [f"ctfconvert --stats -j1 --raw -o ctf {path}" for path in files.values()]
    costs = measure(scripts, scratch, 3 * rounds)
    sizes = [int(re.findall(r"bytes: +(\d+)", cost.output)[0]) for cost in costs]
    print("\nother forms of DWARF, one thread")
    for name, cost, size in zip(files, costs, sizes):
        share = cost.seconds / size / (costs[0].seconds / sizes[0])
        print(f"  {name:20}{cost} {size:10} bytes of DWARF, each {share:.1f} times as dear")
