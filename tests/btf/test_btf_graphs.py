"""Random programs keep their meaning on the way into BTF, and from there through each format."""

import os

from support import bpftool, graphs, harness
from support.compare import Comparer, own_fields, twins
from support.model import SIGNED, Type

SEEDS = range(int(os.environ.get("CTFKIT_GRAPHS", 25)))


def as_in_btf(each):
    """It has no flag for `char` beside that for the sign, and no forward enums."""
    if each.kind == "enum" and not each.enumerators:
        each = Type("forward", each.name, tag="enum")
    kind, key, size, encoding, *rest = own_fields(each)
    return kind, key, size, encoding & SIGNED if kind == "integer" else 0, *rest


class Graphs(harness.Case):
    def assert_kept(self, units, file, with_symbols=True):
        found, comparer = bpftool.Btf(self.dir / file), Comparer(as_in_btf)
        for each in found.types:
            if each.kind == "enum" and not each.enumerators:
                each.kind, each.tag = "forward", "enum"
        for unit in units:
            for name, source in unit.symbols.items() if with_symbols else []:
                self.assertEqual(comparer.difference(source, found.symbols[name]), "", name)
            for key, source in unit.named.items():
                namesakes = [each for each in found.types if each.key == key]
                self.assertIn("", [comparer.difference(source, each) for each in namesakes], key)
        return found

    def merge(self, format, output, *inputs):
        self.quietly("ctfmerge", f"--format={format}", "--raw", "-o", output, *inputs)

    def test_round_trips(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                units = graphs.program(seed)
                files = [
                    self.write(f"u{n}", graphs.encode(u, order="<>"[seed % 2]))
                    for n, u in enumerate(units)
                ]
                self.merge("btf", "first", *files)
                records = [each for each in self.assert_kept(units, "first").types if each.members]
                self.assertEqual(twins(records), [])
                self.merge("gnu", "between", "first")
                self.merge("btf", "again", "between")
                self.assert_kept(units, "again")
                # Without a symbol table these dialects hold no symbols, and say so.
                dialect = ("freebsd", "illumos")[seed // 2 % 2]
                command = ["ctfmerge", f"--format={dialect}", "--raw", "-o", "between", "first"]
                self.assertRegex(
                    self.call(*command).stderr, r"warning: \d+ symbols left untyped \("
                )
                self.merge("btf", "again", "between")
                self.assert_kept(units, "again", with_symbols=False)
