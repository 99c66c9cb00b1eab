"""Deep, cyclic and damaged input ends in a result or in a message."""

import os
import random

from support import harness
from support.dwarf import END, entry, unit, variable

DEPTH = 100_000
ROUNDS = int(os.environ.get("CTFKIT_CORRUPTIONS", 300))
SOURCE = """enum e { A = -1 }; typedef const struct s { enum e b:2; union { int i[2][3]; float f; };
    struct s *(*g)(int, ...); } top; top v; static long count;
    int main(int n) { return count + n; }"""


class Limits(harness.Case):
    def assemble(self, entries):
        self.write("a.s", unit(entries))
        self.call("as", "-o", "a.o", "a.s")

    def on_a_small_stack(self, *command):
        self.quietly("sh", "-c", 'ulimit -s 1024; exec "$@" > /dev/null', "sh", *command)

    def test_a_long_chain(self):
        steps = (
            lambda n: [entry("pointer", n + 1, label=n)],
            lambda n: [entry("struct", "", 8, label=n), entry("member", "m", n + 1, 0), END],
            lambda n: [entry("const", n + 1, label=n)],
            lambda n: [entry("typedef", f"t{n}", n + 1, label=n)],
        )
        chain = [line for n in range(DEPTH) for line in steps[n % 4](n)]
        self.assemble([*chain, entry("pointer", "int", label=DEPTH), variable("v", 0, 8)])
        self.on_a_small_stack("ctfconvert", "a.o")
        self.on_a_small_stack("ctfmerge", "--format=freebsd", "-o", "a.o")
        self.on_a_small_stack("ctfmerge", "--format=gnu", "--raw", "-o", "out", "a.o")
        for command in (["ctfdump"], ["ctfdump", "-c"], ["ctfdiff", "out"]):
            self.on_a_small_stack(*command, "a.o")
        found, length = self.open("out").parent.variable("v"), 0
        while found.name != "int":
            found, length = found.ref or found.members[0].type, length + 1
        self.assertEqual(length, DEPTH + 1)

    def test_deeply_nested_entries(self):
        self.assemble([*[entry("block")] * DEPTH, *[END] * DEPTH, variable("v", "int")])
        for reader in ("auto", "libdwarf"):
            self.on_a_small_stack("ctfconvert", f"--dwarf-reader={reader}", "a.o")
            self.assert_symbols(self.open("a.o").parent, v="int")

    def test_cycles_that_c_cannot_have(self):
        for cycle in (
            [entry("const", 1, label=1)],
            [entry("pointer", 1, label=1)],
            [entry("typedef", "t", 2, label=1), entry("const", 1, label=2)],
            [entry("struct", "s", 4, label=1), entry("member", "m", 1, 0), END],
        ):
            self.assemble([*cycle, variable("v", 1)])
            self.fails("a.o: unit a.c: .*cycle", "ctfconvert", "a.o")

    def test_one_odd_type_does_not_sink_the_file(self):
        odd = [entry("set", "int", 8, label=1), entry("struct", "s", 12, label=2)]
        odd += [entry("member", "odd", 1, 0), entry("member", "after", "int", 8), END]
        self.assemble(odd)
        found = self.convert("a.o", warning="1 type approximated").parent.type("struct s")
        self.assertEqual([(m.offset, m.type.size) for m in found.members], [(0, 8), (64, 4)])

    def originals(self):
        """Each with a command to try on it, and the part that is most worth damaging."""
        self.compile("a", SOURCE)
        self.compile("b", "struct s { char c; } other;", "-gdwarf-4", "-gz", cc="clang")
        self.compile("gcc", SOURCE, "-gctf", "-g0")
        self.call("gcc", "-o", "prog", "a.o", "b.o")
        for file in ("a.o", "b.o", "prog"):
            info = self.elf(file).sections[".debug_info"].offset
            for options in ([], ["--dwarf-reader=libdwarf"], ["--format=freebsd"]):
                yield self.read(file), ["ctfconvert", *options], range(info, info + 600)
        for dialect in ("gnu", "freebsd", "illumos"):
            self.call("ctfconvert", f"--format={dialect}", "--raw", "-o", dialect, "prog")
        self.call("ar", "rc", "lib.a", "gcc.o")
        for file in ("gnu", "freebsd", "illumos", "gcc.o", "lib.a"):
            for command in (["ctfmerge", "--raw", "-o", "out"], ["ctfdump"]):
                yield self.read(file), command, range(200)
        yield self.read("gcc.o"), ["ctfmerge", "-o"], range(64, 600)

    def test_random_damage(self):
        originals, chance, statuses = list(self.originals()), random.Random(1), set()
        cap = "" if harness.IS_SANITIZED else "ulimit -v 4000000;"
        for number in range(ROUNDS):
            original, command, focus = chance.choice(originals)
            content = bytearray(original)
            for _ in range(chance.choice([1, 1, 3, 10])):
                place = chance.choice(chance.choice([focus, range(len(content))])) % len(content)
                content[place] = chance.choice([0, 1, 0x7F, 0x80, 0xFF, chance.randrange(256)])
            if chance.random() < 0.1:
                del content[chance.randrange(len(content)) :]
            self.write("bad", content)
            script = f'{cap} exec timeout 10 "$@" > /dev/null'
            result = self.call("sh", "-c", script, "sh", *command, "bad", status=None)
            self.assertIn(result.returncode, (0, 1), f"round {number}: {command}\n{result.stderr}")
            if result.returncode:
                self.assertRegex(result.stderr, "bad|out", f"round {number}")
                self.assertEqual(self.read("bad"), content)
            statuses.add(result.returncode)
        self.assertEqual(statuses, {0, 1})
