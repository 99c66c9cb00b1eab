"""ctfdump and ctfdiff on deep, wide, repetitive, cyclic and damaged input."""

import random

from support import harness
from support.forge import Forge

DEPTH = 100_000
MODES = (["-t"], ["-c"], ["--type=top"], ["--symbol=v"], ["--conflicts"], ["--check"])


def start(size=4):
    forge = Forge()
    return forge, forge.integer(size=size)


def finish(forge, last):
    forge.variable("v", forge.typedef("top", last))
    return forge.build()


def chain(size):
    forge, last = start(size)
    steps = (
        forge.pointer,
        lambda of: forge.record("", 8, [("m", of, 0)]),
        lambda of: forge.array(of, 1),
        lambda of: forge.add("const", "", of),
        forge.pointer,
        lambda of: forge.function(1, of),
    )
    for index in range(DEPTH // len(steps) * len(steps) + 1):
        last = steps[index % len(steps)](last)
    return finish(forge, last)


def doubling(size):
    """Each level cites the one below twice, so the text of the last is 2^200 times the first."""
    forge, last = start(size)
    for _ in range(100):
        last = forge.pointer(forge.function(last, last, last))
    for _ in range(100):
        last = forge.record("", 8, [("a", last, 0), ("b", last, 0)], "union")
    return finish(forge, last)


def ring(length, extra):
    """Structs of one name in a circle. Two rings of coprime lengths meet in every pairing."""
    forge, _ = start()
    for index in range(length):
        forge.pointer(3 + 2 * ((index + 1) % length))
        forge.record("s", 8 + extra * (index == 0), [("next", forge.last, 0)], root=False)
    return finish(forge, 3)


class Limits(harness.Case):
    def limited(self, *command, status=0):
        """Runs on a 1 MiB stack, with bounds on time and output."""
        script = 'ulimit -s 1024; ulimit -t 30; ulimit -f 100000; exec "$@" > out'
        return self.call("sh", "-c", script, "sh", *command, status=status)

    def survives(self, make):
        self.write("a", make(4))
        self.write("b", make(2))
        for mode in MODES:
            self.limited("ctfdump", *mode, "a")
        self.limited("ctfdiff", "a", "a")
        self.limited("ctfdiff", "a", "b", status=1)
        self.assertEqual(self.read("out"), b"int changed\n  size 4 -> 2\n  reaches 1 symbol: v\n")

    def test_a_long_chain(self):
        self.survives(chain)

    def test_types_that_double_at_each_level(self):
        self.survives(doubling)
        self.write("types.h", self.quietly("ctfdump", "-c", "a"))
        self.assertLess(len(self.read("types.h")), 2_000_000)

    def test_many_members(self):
        def wide(size):
            forge, number = start(size)
            pointer = forge.pointer(number)
            members = [(f"m{index}", pointer, 64 * index) for index in range(DEPTH)]
            return finish(forge, forge.record("s", 8 * DEPTH, members))

        self.survives(wide)

    def test_many_variants_of_one_name(self):
        def variants(order, odd):
            forge, number = start()
            for index in order:
                inner = forge.record("inner", 4, [(f"m{index}{odd * (index == 7)}", number, 0)])
                forge.record("outer", 8, [("p", forge.pointer(inner), 0)])
            return forge.build()

        self.write("a", variants(range(3000), ""))
        self.write("b", variants(reversed(range(3000)), "x"))
        self.assertIn("struct outer: 3000 variants", self.quietly("ctfdump", "--conflicts", "a"))
        self.assertEqual(
            self.call("ctfdiff", "a", "b", status=1).stdout,
            "struct inner changed\n  member 'm7': renamed m7 -> m7x\n",
        )

    def test_a_quadratic_comparison_is_refused(self):
        self.write("a", ring(5003, 8))
        self.write("b", ring(5009, 8))
        self.assertIn("too tangled", self.limited("ctfdiff", "a", "b", status=3).stderr)

    def test_an_impossible_cycle_is_listed_but_not_declared(self):
        forge, _ = start()
        forge.function(3, 3, 3)
        self.write("a", finish(forge, forge.pointer(2)))
        self.assertIn("<...>", self.quietly("ctfdump", "-t", "a"))
        self.quietly("ctfdump", "--json", "a")
        self.fails("a: damaged CTF: type . .* cycle", "ctfdump", "-c", "a")
        self.fails("a: damaged CTF: type . .* cycle", "ctfdiff", "a", "a", status=3)

    def test_damage_ends_in_a_result_or_a_message(self):
        source = "enum e { A }; struct s { enum e b:2; union { int i[2]; }; struct s *(*f)(int); };"
        self.compile("a", source + "typedef const struct s top; top v;")
        chance = random.Random(1)
        for dialect in ("gnu", "illumos"):
            options = ["--raw", "--no-compress", f"--format={dialect}"]
            self.quietly("ctfconvert", *options, "-o", "good", "a.o")
            for _ in range(12):
                content = bytearray(self.read("good"))
                content[chance.randrange(52, len(content) - 40, 4)] = chance.randrange(12)
                self.write("bad", content)
                for command in (["ctfdiff", "good"], *(["ctfdump", *mode] for mode in MODES)):
                    result = self.call(*command, "bad", status=None)
                    failure = 3 if command[0] == "ctfdiff" else 1
                    self.assertIn(result.returncode, (0, 1, failure), result.stderr)
                    self.assertTrue(result.stderr or result.returncode != failure)
