"""A test case that links small programs, and adds their CTF in both of the ways that users do."""

from typing import Iterator, Mapping, Sequence

from support import harness, libctf
from support.harness import Word
from support.ledger import Ledger, read_ledger

# Links in a moment, needs no runtime for any target or sanitizer, and brings no symbols of its own.
BARE = ("-nostdlib", "-static", "-Wl,-e,main,--unresolved-symbols=ignore-all")


class Builds(harness.Case):
    def objects(self, sources: Mapping[str, str], *flags: Word, cc: str = "gcc") -> list[str]:
        return [self.compile(name, source, *flags, cc=cc) for name, source in sources.items()]

    def assemble(self, name: str, source: str) -> str:
        """Makes an object without DWARF."""
        self.call("as", "--noexecstack", "-o", f"{name}.o", self.write(f"{name}.s", source + "\n"))
        return f"{name}.o"

    def link(self, *words: Word, cc: str = "gcc") -> str:
        self.call(cc, "-g", "-w", *BARE, *words, "-o", "prog")
        return "prog"

    def both_ways(self, objects: Sequence[str], warning: str = "^$") -> Iterator[libctf.File]:
        """Yields the CTF of `prog` as made in one step, and as merged from its objects."""
        yield self.convert("prog", warning=warning)
        self.quietly("ctfconvert", *objects)
        self.assertRegex(self.call("ctfmerge", "-o", "prog", *objects).stderr, warning)
        yield self.sound("prog")

    def ledger(self, *command: Word) -> Ledger:
        return read_ledger(self.call(*command, "--stats").stdout)

    def assert_typed(self, found: libctf.Dict, expected: Mapping[str, str]) -> None:
        """The dictionary types these symbols, and no others."""
        listed = {**found.symbols, **found.variables}
        self.assertEqual({name: repr(of) for name, of in listed.items()}, expected)
