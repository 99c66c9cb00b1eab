"""The ABI gate against abidiff, and ctfdump's queries against pahole."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from bench.inputs import fetch_kernel
from bench.measure import Cost, measure, run_once
from bench.peers import report

ABIDIFF_LIMIT = 300  # seconds
OR_UNJUDGED = "|| test $? = 3"  # Linux 7 exports Rust
REPEATS = 25  # of a query that takes milliseconds, as starting `time` and `sh` does


class Query(NamedTuple):
    """The groups of a pattern are the facts in an answer, which both programs should give."""

    our_flags: str
    peer_flags: str
    our_facts: str
    peer_facts: str
    # Of pahole's answer from DWARF, which it prefers to BTF; None if it has none.
    dwarf_cost: Literal["little", "much", None] = "little"


# A member's name, offset and size. Bit-fields are left out: pahole counts from their words.
MEMBER = r"\b([a-zA-Z_]\w*)(?:\[\d*\]|\)\(.*\)| __attribute__\S*)*;\s+/\* +(\d+) +(\d+) \*/"
OWNER = r"^(?:struct |union )?(\w+)"
SIZE_AND_HOLES = OWNER + r"\t(\d+)\t(\d+)"
DEFINITION = r"^((?:struct|union) \w+) \{"
# In DWARF, pahole's -C, -i and -f stop at the first unit that has the type. For the first four
# that is the kernel's first unit, so its lists are far from complete.
QUERIES = [
    Query("--type=task_struct --cacheline", "-C task_struct", MEMBER, MEMBER),
    Query("--type=task_struct --expand", "-E -C task_struct", MEMBER, MEMBER),
    Query("--contains=list_head", "-i list_head", OWNER, OWNER),
    Query("--points-to=inode", "-f inode", OWNER + r"\t(\w+)", OWNER + r": (\w+)"),
    Query("--type=fib6_walker", "-C fib6_walker", MEMBER, MEMBER, "much"),
    Query("--type='tcp_*'", "-y tcp_", DEFINITION, DEFINITION, "much"),
    Query("--list=size", "--sizes", SIZE_AND_HOLES, SIZE_AND_HOLES, "much"),
    Query("-c", "--compile", DEFINITION, DEFINITION, None),
]


def abi(inputs: Path, scratch: Path, rounds: int) -> None:
    """Compares each file with itself. libc needs its debug package."""
    libc = run_once("cc -print-file-name=libc.so.6", scratch).output.strip()
    scripts = [f"{program} {libc} {libc}" for program in ("ctfdiff --abi", "abidiff")]
    ours, peer = measure(scripts, scratch, min(rounds, 3))
    report("the ABI of libc", ours, "abidiff", peer)
    fetch_kernel(inputs)
    files = "inputs/vmlinux inputs/vmlinux"
    (ours,) = measure([f"ctfdiff --abi {files} {OR_UNJUDGED}"], scratch, rounds)
    peer = run_once(f"timeout {ABIDIFF_LIMIT} abidiff {files} || test $? = 124", scratch)
    report(f"the ABI of vmlinux; abidiff is stopped after {ABIDIFF_LIMIT} s", ours, "abidiff", peer)


def packages(inputs: Path, scratch: Path, rounds: int) -> None:
    """The kernel and its modules on both sides, beside converting them twice."""
    fetch_kernel(inputs)
    scripts = [
        f"ctfdiff --abi inputs/debug/ inputs/debug/ {OR_UNJUDGED}",
        "ctfconvert --kernel -o archive inputs/vmlinux inputs/modules/\n" * 2,
    ]
    ours, peer = measure(scripts, scratch, min(rounds, 3))
    report("the ABI of a kernel with its modules", ours, "converting both", peer)


def report_agreement(query: Query, ours: Cost, peer: Cost) -> None:
    found = set(re.findall(query.our_facts, ours.output, re.MULTILINE))
    expected = set(re.findall(query.peer_facts, peer.output, re.MULTILINE))
    print(f"    has {len(found & expected)} of its {len(expected)} facts", end="")
    print(f", and {len(found - expected)} more", *sorted(expected - found)[:5], sep="; lacks ")


def queries(inputs: Path, scratch: Path, rounds: int) -> None:
    fetch_kernel(inputs)
    for query in QUERIES:
        commands = [f"ctfdump {query.our_flags}", f"pahole -F btf {query.peer_flags}"]
        on_dwarf = f"pahole {query.peer_flags}"
        commands += [on_dwarf] * (query.dwarf_cost == "little")
        repeats = REPEATS if query.dwarf_cost else 1
        scripts = [f"{command} inputs/vmlinux\n" * repeats for command in commands]
        costs = measure(scripts, scratch, min(rounds, 3))
        ours, *peers = (cost._replace(seconds=cost.seconds / repeats) for cost in costs)
        if query.dwarf_cost == "much":
            commands.append(on_dwarf)
            peers.append(run_once(f"{on_dwarf} inputs/vmlinux", scratch))
        print(f"\n{commands[0]} on vmlinux: {1000 * ours.seconds:.1f} ms")
        for command, peer in zip(commands[1:], peers):
            speed = peer.seconds / ours.seconds
            print(f"  {speed:.1f} times as fast as {command}: {1000 * peer.seconds:.1f} ms")
            report_agreement(query, ours, peer)
