"""ctfkit against pahole and GNU ld, on a Linux kernel. The scripts see the inputs by a link."""

import re
from pathlib import Path

from bench.inputs import fetch_arm64_kernel, fetch_clang_kernel, fetch_kernel, fetch_objects
from bench.measure import Cost, measure, run_once
from support.elf import Elf

TOOLS = ("btfconvert", "pahole")
PAHOLE = "pahole --btf_encode_detached"


def report(title: str, ours: Cost, peer_name: str, peer: Cost) -> None:
    print(f"\n{title}\n  ctfkit  {ours}\n  {peer_name:7} {peer}")
    speed, memory = peer.seconds / ours.seconds, ours.mebibytes / peer.mebibytes
    print(f"  {speed:.1f} times as fast, in {memory:.2f} of the memory")
    for stages in re.findall("seconds: +(.*)", ours.output):
        print(f"  seconds by stage: {stages}")


def linux_flags(scratch: Path) -> str:
    """What Linux 7.2's scripts/Makefile.btf gives a pahole of this version."""
    minor = int(run_once("pahole --version", scratch).output.split(".")[1])
    if minor < 26:
        return "--btf_gen_floats"
    features = "encode_force,var,float,enum64,decl_tag,type_tag,optimized_func,consistent_func"
    features += ",decl_tag_kfuncs" + ",attributes" * (minor >= 30) + ",layout" * (minor >= 31)
    return f"--btf_features={features} --lang_exclude=rust"


def to_btf(title: str, path: str, threads: int, scratch: Path, rounds: int) -> None:
    flags = f"{linux_flags(scratch)} -j{threads}"
    scripts = [f"{name} {flags} --btf_encode_detached={name} {path}" for name in TOOLS]
    ours, peer = measure(scripts, scratch, rounds)
    report(f"{title} to BTF, -j{threads}", ours, "pahole", peer)
    print(" ", " bytes against ".join(str((scratch / name).stat().st_size) for name in TOOLS))


def linux(inputs: Path, scratch: Path, rounds: int) -> None:
    """As Linux's build does it: vmlinux, and then a process for each module."""
    fetch_kernel(inputs)
    flags = f"{linux_flags(scratch)} -j2"
    scripts = [
        f"""{name} {flags} --btf_encode_detached=base inputs/vmlinux
        find inputs/modules/ -name '*.ko' |
            xargs -P2 -n1 {name} {flags} --btf_base base --btf_encode_detached=split"""
        for name in TOOLS
    ]
    scripts += ["ctfconvert --stats -j2 --kernel -o ctfa inputs/vmlinux inputs/modules/"]
    ours, peer, archive = measure(scripts, scratch, min(rounds, 3))
    count = len(list((inputs / "modules").rglob("*.ko")))
    report(f"vmlinux and then {count} modules to BTF, two at a time", ours, "pahole", peer)
    report("the same to one CTF archive, by ctfconvert --kernel", archive, "pahole", peer)


def vmlinux(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_kernel(inputs)
    for threads in (1, 2):
        to_btf("vmlinux", "inputs/vmlinux", threads, scratch, rounds)


def clang(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_clang_kernel(inputs)
    to_btf("a kernel from Clang", "inputs/vmlinux-clang", 1, scratch, rounds)


def zlib(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_kernel(inputs)
    run_once("objcopy --compress-debug-sections=zlib inputs/vmlinux packed", scratch)
    to_btf("vmlinux with compressed DWARF", "packed", 1, scratch, rounds)


def arm64(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_arm64_kernel(inputs)
    to_btf("vmlinux for arm64", "inputs/vmlinux-arm64", 1, scratch, rounds)


def threads(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_kernel(inputs)
    scripts = [f"ctfconvert --stats --raw -j{count} -o ctf inputs/vmlinux" for count in (1, 2, 64)]
    one, two, many, scan = measure([*scripts, "bare-scan inputs/vmlinux"], scratch, rounds)
    print(f"\nvmlinux to {(scratch / 'ctf').stat().st_size} bytes of CTF")
    for count, cost in ((1, one), (2, two), (64, many)):
        print(f"  -j{count:<3} {cost} ", *re.findall("seconds: +(.*)", cost.output))
    print(f"  one thread takes {one.seconds / scan.seconds:.1f} times a bare scan")
    print(f"  by Amdahl's law, {2 * two.seconds / one.seconds - 1:.0%} is serial")
    print(f"  64 threads take {many.mebibytes / one.mebibytes:.1f} times the memory of one")


def archives(inputs: Path, scratch: Path, _rounds: int) -> None:
    """Two kernels disagree about the structs that nearly all others lead to."""
    fetch_kernel(inputs)
    fetch_arm64_kernel(inputs)
    for name, suffix in (("a", ""), ("b", "-arm64")):
        operands = f"inputs/vmlinux{suffix} inputs/modules{suffix}/"
        run_once(f"ctfconvert --kernel --raw -o {name} {operands}", scratch)
    (cost,) = measure(["ctfmerge --format=btf --raw -o btf a b"], scratch, 1)
    size = sum((scratch / name).stat().st_size for name in "ab")
    print(f"\nmerging two kernels' archives, of {size} bytes together\n  ctfkit  {cost}")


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
