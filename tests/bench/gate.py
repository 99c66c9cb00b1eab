"""The ABI gate against abidiff, and ctfdump's queries against pahole."""

from pathlib import Path

from bench.inputs import fetch_kernel
from bench.measure import measure, run_once
from bench.peers import report

ABIDIFF_LIMIT = 300  # seconds
QUERIES = {
    "--type=task_struct --cacheline": "-C task_struct",
    "--type=task_struct --expand": "-E -C task_struct",
    "--contains=list_head": "-i list_head",
    "--points-to=inode": "-f inode",
    "--list=size": "--sizes",
}


def abi(inputs: Path, scratch: Path, rounds: int) -> None:
    """Compares each file with itself. libc needs its debug package."""
    libc = run_once("cc -print-file-name=libc.so.6", scratch).output.strip()
    scripts = [f"{program} {libc} {libc}" for program in ("ctfdiff --abi", "abidiff")]
    ours, peer = measure(scripts, scratch, min(rounds, 3))
    report("the ABI of libc", ours, "abidiff", peer)
    fetch_kernel(inputs)
    files = "inputs/vmlinux inputs/vmlinux"
    (ours,) = measure([f"ctfdiff --abi {files}"], scratch, rounds)
    peer = run_once(f"timeout {ABIDIFF_LIMIT} abidiff {files} || test $? = 124", scratch)
    report(f"the ABI of vmlinux; abidiff is stopped after {ABIDIFF_LIMIT} s", ours, "abidiff", peer)


def queries(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_kernel(inputs)
    for query, flags in QUERIES.items():
        scripts = [f"ctfdump {query}", f"pahole {flags}", f"pahole -F btf {flags}"]
        ours, peer, on_btf = measure(
            [f"{s} inputs/vmlinux" for s in scripts], scratch, min(rounds, 3)
        )
        report(f"ctfdump {query} on vmlinux", ours, "pahole", peer)
        print(f"  {on_btf.seconds / ours.seconds:.1f} times as fast as pahole -F btf")
