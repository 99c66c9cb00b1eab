"""The ABI gate against abidiff, and ctfdump's queries against pahole."""

import re
from pathlib import Path
from typing import NamedTuple

from bench.inputs import fetch_kernel
from bench.measure import Cost, measure, run_once
from bench.peers import report

ABIDIFF_LIMIT = 300  # seconds
REPEATS = 25  # of a query that takes milliseconds, as starting `time` and `sh` does


class Query(NamedTuple):
    """The groups of a pattern are the facts in an answer, which both programs should give."""

    our_flags: str
    peer_flags: str
    our_facts: str
    peer_facts: str
    repeats: int = REPEATS


# A member's name, offset and size. Bit-fields are left out: pahole counts from their words.
MEMBER = r"\b([a-zA-Z_]\w*)(?:\[\d*\]|\)\(.*\)| __attribute__\S*)*;\s+/\* +(\d+) +(\d+) \*/"
OWNER = r"^(?:struct |union )?(\w+)"
QUERIES = [
    Query("--type=task_struct --cacheline", "-C task_struct", MEMBER, MEMBER),
    Query("--type=task_struct --expand", "-E -C task_struct", MEMBER, MEMBER),
    Query("--contains=list_head", "-i list_head", OWNER, OWNER),
    Query("--points-to=inode", "-f inode", OWNER + r"\t(\w+)", OWNER + r": (\w+)"),
    Query("--list=size", "--sizes", OWNER + r"\t(\d+)", OWNER + r"\t(\d+)", repeats=1),
]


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


def report_agreement(query: Query, ours: Cost, peer: Cost) -> None:
    found = set(re.findall(query.our_facts, ours.output, re.MULTILINE))
    expected = set(re.findall(query.peer_facts, peer.output, re.MULTILINE))
    print(f"  has {len(found & expected)} of its {len(expected)} facts", end="")
    print(f", and {len(found - expected)} more", *sorted(expected - found)[:5], sep="; lacks ")


def queries(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_kernel(inputs)
    for query in QUERIES:
        commands = [f"ctfdump {query.our_flags}"]
        commands += [f"pahole {flags}{query.peer_flags}" for flags in ("", "-F btf ")]
        scripts = [f"{command} inputs/vmlinux\n" * query.repeats for command in commands]
        ours, peer, on_btf = measure(scripts, scratch, min(rounds, 3))
        runs = f", {query.repeats} times" * (query.repeats > 1)
        report(f"{commands[0]} on vmlinux{runs}", ours, "pahole", peer)
        report_agreement(query, ours, peer)
        print(f"  {on_btf.seconds / ours.seconds:.1f} times as fast as pahole -F btf")
        report_agreement(query, ours, on_btf)
