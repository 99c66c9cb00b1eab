"""Each way in which an input can be large, at the usual size and at ten times that."""

import shutil
import subprocess
from pathlib import Path
from typing import Callable, Iterator

from bench.measure import measure
from support.dwarf import END, entry, unit, variable
from support.forge import Forge, archive


def distinct_types(count: int) -> Iterator[str]:
    for n in range(count // 2):
        yield entry("pointer", f"s{n // 2}", label=n)
        yield from (entry("struct", f"s{n}", 8, label=f"s{n}"), entry("member", "m", n, 0), END)


def symbols(count: int) -> Iterator[str]:
    return (variable(f"v{n}", "int") for n in range(count))


def members(count: int) -> Iterator[str]:
    yield entry("struct", "s", 4 * count)
    yield from (entry("member", f"m{n}", "int", 4 * n) for n in range(count))
    yield END


def enumerators(count: int) -> Iterator[str]:
    yield entry("enum", "e", 4)
    yield from (entry("enumerator", f"E{n}", n) for n in range(count))
    yield END


def one_address(count: int) -> Iterator[str]:
    """As when a linker folds identical constants, or a source has many aliases."""
    yield ".pushsection .data; .Lplace: .long 0; .popsection"
    for n in range(count):
        yield f".globl v{n}; .type v{n}, @object; .size v{n}, 4; .set v{n}, .Lplace"
        yield entry("global", f"v{n}", "int", ".Lplace")


def typedef_chain(count: int) -> Iterator[str]:
    for n in range(count):
        yield entry("typedef", f"t{n}", n - 1 if n else "int", label=n)
        yield variable(f"v{n}", n)


def dictionary(number: int, variant: int) -> bytes:
    """A hundred common types that all lead to `struct varied`, and one of its own."""
    forge = Forge()
    forge.unit_name = f"u{number}.c"
    last = forge.record("varied", 4, [(f"m{variant}", forge.integer(), 0)])
    for n in range(50):
        last = forge.record(f"common{n}", 8, [("next", forge.pointer(last), 0)])
    forge.variable(f"v{number}", forge.typedef(f"own{number}", last))
    return forge.build()


def from_dwarf(entries: Callable[[int], Iterator[str]]) -> Callable[[int, Path], str]:
    def make(count: int, path: Path) -> str:
        subprocess.run(["as", "-o", path], input=unit(entries(count)), text=True, check=True)
        return f"ctfconvert --raw -o out {path}"

    return make


def from_ctf(vary: bool, dialect: str) -> Callable[[int, Path], str]:
    def make(count: int, path: Path) -> str:
        path.write_bytes(archive({f"u{n:06}": dictionary(n, n * vary) for n in range(count)}))
        return f"ctfmerge --format={dialect} --raw -o out {path}"

    return make


def namesakes(tool: str) -> Callable[[int, Path], str]:
    """A program whose units are all called util.c, each with a static of one name."""

    def make(count: int, path: Path) -> str:
        member = path.with_suffix(".o")
        static = '.file "util.c"; .lcomm own, 4; ' + entry("static", "own", "int", "own")
        subprocess.run(["as", "-o", member], input=unit([static], "util.c"), text=True, check=True)
        subprocess.run(["ctfconvert", "--exclude-from-link", member], check=True)
        folder = path.with_suffix(".d")
        folder.mkdir(exist_ok=True)
        for n in range(count):
            shutil.copy(member, folder / f"{n}.o")
        objects = path.with_suffix(".list")
        objects.write_text("".join(f"{folder}/{n}.o\n" for n in range(count)))
        subprocess.run(["ld", "-e0", "-o", path, f"@{objects}"], check=True)
        if tool == "ctfmerge":
            return f"cp {path} prog; ctfmerge -o prog @{objects}"
        return f"ctfconvert --raw -o out {path}"

    return make


DIMENSIONS = {
    "units": (2_000, from_ctf(False, "gnu")),
    "types": (100_000, from_dwarf(distinct_types)),
    "symbols": (100_000, from_dwarf(symbols)),
    "members": (10_000, from_dwarf(members)),
    "enumerators": (10_000, from_dwarf(enumerators)),
    "symbols at one address": (20_000, from_dwarf(one_address)),
    "typedefs in a chain": (20_000, from_dwarf(typedef_chain)),
    "units of one name": (2_000, namesakes("ctfconvert")),
    "the same, by ctfmerge": (2_000, namesakes("ctfmerge")),
    "variants": (100, from_ctf(True, "gnu")),
    "variants in one dictionary": (100, from_ctf(True, "freebsd")),
}


def scaling(_inputs: Path, scratch: Path, rounds: int) -> None:
    print("\nten times the input")
    for name, (count, make) in DIMENSIONS.items():
        scripts = [make(count * factor, scratch / f"x{factor}") for factor in (1, 10)]
        small, large = measure(scripts, scratch, rounds)
        time, memory = large.seconds / small.seconds, large.mebibytes / small.mebibytes
        print(f"  {count * 10:8} {name:27}{large}  time x{time:4.1f}, memory x{memory:4.1f}")
