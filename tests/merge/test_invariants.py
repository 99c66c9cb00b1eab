"""The merger's invariants (docs/architecture.md) on random programs, read back through libctf."""

import itertools
import os
import random

from support import graphs, harness, sun
from support.compare import Comparer, edges, own_fields, twins
from support.forge import Forge
from support.model import Type

SEEDS = range(int(os.environ.get("CTFKIT_GRAPHS", 40)))
DIALECTS = ("gnu", "freebsd", "illumos")


def as_in_sun(each):
    """illumos has no forward enums, and the Sun dialects' bit-fields are not slices."""
    if each.kind == "enum" and not each.enumerators:
        each = Type("forward", each.name, tag="enum")
    return own_fields(each)


class Invariants(harness.Case):
    def programs(self, **options):
        for self.seed in SEEDS:
            units = graphs.program(self.seed, **options)
            files = [f"u{number}" for number in range(len(units))]
            for file, unit in zip(files, units):
                self.write(file, graphs.encode(unit, order="<>"[self.seed % 2]))
            yield units, files

    def merge(self, *arguments, output="out", program="ctfmerge"):
        self.quietly(program, "--raw", "-o", output, *arguments)
        return self.read(output)

    def assert_kept(self, comparer, source, candidates):
        differences = [comparer.difference(source, candidate) for candidate in candidates]
        self.assertIn("", differences, f"seed {self.seed}: {source}")

    def assert_minimal(self, types):
        self.assertEqual(twins(types), [], f"seed {self.seed}")
        roots = [each.key for each in types if each.root and each.name]
        self.assertEqual(len(roots), len(set(roots)), f"seed {self.seed}")

    def assert_family(self, units, found, view=None):
        """With `view`, a lookup from there must find each unit's own definitions."""
        comparer, dicts = Comparer(), found.dicts.values()
        everything = [each for dictionary in dicts for each in dictionary.types]
        for unit in units:
            for name, source in unit.symbols.items():
                held = [d.variables[name] for d in dicts if name in d.variables]
                self.assertEqual(len(held), 1, f"seed {self.seed}: {name}")
                self.assert_kept(comparer, source, held)
            for key, source in unit.named.items():
                namesakes = [each for each in everything if each.key == key]
                self.assert_kept(comparer, source, [view(unit).type(key)] if view else namesakes)
        for dictionary in dicts:
            self.assert_minimal(dictionary.types)

    def test_a_flat_merge(self):
        archives = 0
        for units, files in self.programs():
            self.merge(*files)
            found = self.sound("out")
            self.assert_family(units, found, lambda unit: found.view(os.path.basename(unit.name)))
            archives += bool(found.children)
        self.assertTrue(len(SEEDS) // 4 < archives < len(SEEDS))

    def test_order_and_threads_do_not_change_the_bytes(self):
        for _, files in self.programs():
            options = [f"--format={DIALECTS[self.seed % 3]}"]
            self.call("ctfmerge", "--raw", "-j1", "-o", "one", *options, *files)
            random.Random(self.seed).shuffle(files)
            self.call("ctfmerge", "--raw", "-j7", "-o", "many", *options, *files)
            self.assertEqual(self.read("one"), self.read("many"), f"seed {self.seed}")

    def test_nothing_rests_on_hashes_being_distinct(self):
        for units, files in self.programs():
            self.merge(*files, program=harness.BUILD / "tests" / "ctfmerge-short-hash")
            found = self.open("out")
            self.assert_family(units, found, lambda unit: found.view(os.path.basename(unit.name)))

    def test_sharing_only_what_is_duplicated(self):
        for units, files in self.programs():
            self.merge("--share=duplicated", *files)
            found = self.sound("out")
            self.assert_family(units, found, lambda unit: found.view(os.path.basename(unit.name)))

    def test_units_grouped_into_children(self):
        for units, files in self.programs():
            self.write("map", "".join(f"{u.name} group{n % 2}\n" for n, u in enumerate(units)))
            self.merge("--cu-map=map", *files)
            found = self.sound("out")
            self.assert_family(units, found)
            self.assertLessEqual(set(found.children), {"group0", "group1"})

    def test_a_merge_of_merges(self):
        for units, files in self.programs():
            self.merge(*files[::2], output="even")
            self.merge(*files[1::2], output="odd")
            self.merge("even", "odd")
            self.assert_family(units, self.sound("out"))
            self.merge("out", "odd", files[0], output="again")
            self.call("ctfdump", "--check", "again")

    def test_a_child_of_a_frozen_parent(self):
        for units, files in self.programs():
            before = self.merge(*files[::2], output="parent")
            self.merge("-d", "parent", *files[1::2])
            self.assertEqual(self.read("parent"), before)
            self.call("ctfdump", "--check", "-p", "parent", "out")
            parent = self.open("parent").parent
            (child,) = self.open("out", parent).children.values()
            comparer = Comparer(frozen_parent=True)
            for unit in units[1::2]:
                for name, source in unit.symbols.items():
                    self.assert_kept(comparer, source, [child.variable(name)])
                for key, source in unit.named.items():
                    namesakes = [t for t in child.types + parent.types if t.key == key]
                    self.assert_kept(comparer, source, namesakes)
            self.assert_minimal(child.types)

    def test_round_trips_between_dialects(self):
        pairs = itertools.cycle(itertools.product(DIALECTS, repeat=2))
        for units, files in self.programs(slices=False):
            first, second = next(pairs)
            for file, unit in zip(files, units):
                self.write(file, graphs.encode(graphs.Unit(unit.name, unit.named), first))
            self.merge(f"--format={second}", *files, output="there")
            self.merge(f"--format={first}", "there", output="back")
            for file, dialect in (("there", second), ("back", first)):
                self.call("ctfdump", "--check", file)
                if dialect == "gnu":
                    types = [t for d in self.open(file).dicts.values() for t in d.types]
                else:
                    types = sun.Dict(self.read(file)).types
                    self.assert_minimal(types)
                comparer = Comparer(as_in_sun)
                for key, source in (each for unit in units for each in unit.named.items()):
                    self.assert_kept(comparer, source, [t for t in types if t.key == key])

    def test_a_dissenting_unit_adds_only_its_own_types(self):
        tried = 0
        for units, files in self.programs():
            self.write("twin", self.read(files[0]))
            self.merge("twin", *files, output="before")
            tag = next((t for t in units[0].named.values() if t.kind == "struct"), None)
            if not tag or self.open("before").children:
                continue
            forge = Forge()
            forge.record(tag.name, 4, [("dissent", forge.integer(), 0)])
            self.write("dissenter", forge.build())
            self.merge("dissenter", "twin", *files)
            old, new = (self.open(file).dicts.values() for file in ("before", "out"))
            added = sum(len(d.types) for d in new) - sum(len(d.types) for d in old)
            citers = [t for d in old for t in d.types if tag.key in map(repr, edges(t))]
            self.assertLessEqual(added, 3 + 4 * len(citers), f"seed {self.seed}")
            tried += 1
        self.assertGreater(tried, len(SEEDS) // 8)


class TheComparer(harness.Case):
    """It judges everything above, so it must be able to object."""

    def test_it_finds_each_single_change(self):
        for seed in range(20):
            old, new = (graphs.program(seed)[0] for _ in "ab")
            pairs = list(zip(old.symbols.values(), new.symbols.values()))
            self.assertFalse(any(Comparer().difference(*pair) for pair in pairs))
            reached = [pairs[0][1]]
            for _ in range(seed):
                reached += [t for t in edges(reached[-1]) if t and t.kind != "forward"][:1]
            reached[-1].count += 1
            self.assertTrue(Comparer().difference(*pairs[0]))

    def test_it_finds_twins_in_cycles(self):
        ring = [Type("pointer") for _ in range(3)]
        ring[0].ref, ring[1].ref, ring[2].ref = ring[1], ring[0], Type("integer")
        self.assertEqual(twins(ring), [(ring[0], ring[1])])
