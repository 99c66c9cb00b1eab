"""ctfkit against pahole and GNU ld, on a Linux kernel. The scripts see the inputs by a link."""

import re
from pathlib import Path

from bench.inputs import fetch_arm64_kernel, fetch_kernel, fetch_objects
from bench.measure import Cost, measure
from support.elf import Elf

PAHOLE = "pahole --btf_encode_detached"


def report(title: str, ours: Cost, peer_name: str, peer: Cost) -> None:
    print(f"\n{title}\n  ctfkit  {ours}\n  {peer_name:7} {peer}")
    speed, memory = peer.seconds / ours.seconds, ours.mebibytes / peer.mebibytes
    print(f"  {speed:.1f} times as fast, in {memory:.2f} of the memory")
    for stages in re.findall("seconds: +(.*)", ours.output):
        print(f"  seconds by stage: {stages}")


def kernel(name: str, scratch: Path, rounds: int) -> None:
    ours = f"ctfconvert --stats --raw inputs/{name}"
    scripts = [
        f"{ours} -j1 -o gnu",
        f"{ours} -j2 -o gnu",
        f"{ours} -j2 --format=freebsd -o freebsd",
    ]
    scripts += [f"{PAHOLE} btf -j{threads} inputs/{name}" for threads in (1, 2)]
    scripts += [f"bare-scan inputs/{name}"]
    one, two, freebsd, peer_one, peer_two, scan = measure(scripts, scratch, rounds)
    report(f"{name}, one thread", one, "pahole", peer_one)
    print(f"  {one.seconds / scan.seconds:.1f} times a bare scan of {scan.seconds:.3f} s")
    report(f"{name}, two threads", two, "pahole", peer_two)
    speedup = one.seconds / two.seconds
    print(f"  {speedup:.2f} times one thread: by Amdahl's law, {2 / speedup - 1:.0%} is serial")
    print(f"  FreeBSD's format takes {freebsd.seconds / two.seconds:.2f} times as long")
    print(*(f"  {each} {(scratch / each).stat().st_size} bytes" for each in ("gnu", "btf")))


def vmlinux(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_kernel(inputs)
    kernel("vmlinux", scratch, rounds)


def arm64(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_arm64_kernel(inputs)
    kernel("vmlinux-arm64", scratch, rounds)


def btf(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_kernel(inputs)
    scripts = [
        f"{name} --btf_gen_floats -j{threads} --btf_encode_detached={name}.btf inputs/vmlinux"
        for threads in (1, 2)
        for name in ("btfconvert", "pahole")
    ]
    one, peer_one, two, peer_two = measure(scripts, scratch, rounds)
    report("vmlinux to BTF, one thread", one, "pahole", peer_one)
    report("vmlinux to BTF, two threads", two, "pahole", peer_two)
    print(*(f"  {path.name} {path.stat().st_size} bytes" for path in sorted(scratch.glob("*.btf"))))


def modules(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_kernel(inputs)
    ours = "ctfconvert --stats -j2 --kernel -o ctfa inputs/vmlinux inputs/modules/"
    peer = f"""{PAHOLE} base -j2 inputs/vmlinux
        find inputs/modules/ -name '*.ko' | xargs -P2 -n1 {PAHOLE} btf --btf_base base"""
    costs = measure([ours, peer], scratch, min(rounds, 3))
    count = len(list((inputs / "modules").rglob("*.ko")))
    report(f"vmlinux and {count} modules, two threads", costs[0], "pahole", costs[1])


def split(inputs: Path, scratch: Path, rounds: int) -> None:
    """As Linux's build does it: a process for each module, here for every tenth."""
    fetch_kernel(inputs)
    chosen = sorted((inputs / "modules").rglob("*.ko"))[::10]
    (scratch / "list").write_text("".join(f"{path}\n" for path in chosen))
    flags = "--btf_gen_floats --btf_base inputs/vmlinux --btf_encode_detached=btf"
    scripts = [f"xargs -d '\\n' -n1 {name} {flags} <list" for name in ("btfconvert", "pahole")]
    ours, peer = measure(scripts, scratch, min(rounds, 3))
    report(f"split BTF for {len(chosen)} modules, one at a time", ours, "pahole", peer)


def objects(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_objects(inputs)
    each = "for object in inputs/objects/*.o; do"
    scripts = [
        f"{each} ctfconvert --raw -o ctf $object; done",
        f"{each} {PAHOLE} btf $object; done",
    ]
    ours, peer = measure(scripts, scratch, rounds)
    count = len(list((inputs / "objects").iterdir()))
    report(f"{count} objects, a process for each", ours, "pahole", peer)


def merge(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_objects(inputs)
    files = "inputs/objects-ctf/*.o"
    scripts = [f"ctfmerge --stats -j2 --raw -o ctf {files}", f"ld -r -z muldefs -o ld.o {files}"]
    ours, peer = measure(scripts, scratch, rounds)
    report("merging those objects' CTF, two threads", ours, "ld", peer)
    theirs = Elf((scratch / "ld.o").read_bytes()).sections[".ctf"].size
    print(f"  {(scratch / 'ctf').stat().st_size} bytes against {theirs}")
