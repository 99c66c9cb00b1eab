"""gdb prints the same from our debug file as from the compiler's DWARF.

CTFKIT_GRAPHS sets how many random programs are tried.
"""

import os
import random

from support.debuggers import DebuggerCase

INTEGERS = {
    "signed char": 8,
    "unsigned char": 8,
    "short": 16,
    "unsigned short": 16,
    "int": 32,
    "unsigned": 32,
    "long long": 64,
    "unsigned long long": 64,
}
OTHERS = ["char", "void *", "__int128"]
FLOATS = ["float", "double", "long double", "_Complex float"]


class Program:
    """Variables of random types. Their bytes are random too, so any misplaced bit shows."""

    def __init__(self, rng, floats):
        self.rng, self.text, self.count = rng, [], 0
        self.types, self.enums = [*INTEGERS, *OTHERS, *floats], []
        for _ in range(25):
            rng.choice([self.add_record, self.add_record, self.add_enum, self.add_typedef])()

    def name(self):
        self.count += 1
        return f"n{self.count}"

    def declaration(self):
        bounds = [self.rng.randint(1, 3) for _ in range(self.rng.choice([0, 0, 0, 1, 2]))]
        base = self.rng.choice(self.types[-12:] if self.rng.random() < 0.2 else self.types[:15])
        return f"{base} {self.name()}{''.join(f'[{each}]' for each in bounds)};"

    def member(self, depth):
        choice = self.rng.random()
        if choice < 0.25:
            base = self.rng.choice(list(INTEGERS))
            return f"{base} {self.name()} : {self.rng.randint(1, INTEGERS[base])};"
        if choice < 0.32 and self.enums:
            return f"{self.rng.choice(self.enums)} {self.name()} : {self.rng.randint(3, 9)};"
        if choice < 0.45 and depth < 2:
            keyword = self.rng.choice(["struct", "union"])
            return f"{keyword} {self.body(depth + 1)} {self.rng.choice(['', self.name()])};"
        return self.declaration()

    def body(self, depth):
        members = " ".join(self.member(depth) for _ in range(self.rng.randint(1, 5)))
        return f"{{ {members} }}" + " __attribute__((packed))" * (self.rng.random() < 0.15)

    def add_record(self):
        name = f"{self.rng.choice(['struct', 'struct', 'union'])} {self.name()}"
        self.text.append(f"{name} {self.body(0)};")
        self.types.append(name)

    def add_enum(self):
        name, first = f"enum {self.name()}", self.rng.choice([0, 1, -2])
        self.text.append(f"{name} {{ {self.name()} = {first}, {self.name()}, {self.name()} }};")
        self.enums.append(name)
        self.types.append(name)

    def add_typedef(self):
        self.text.append(f"typedef {self.declaration()}")
        self.types.append(f"n{self.count}")

    def source(self):
        lines, self.variables = list(self.text), []
        for each in self.types:
            name = self.name()
            content = ",".join(str(self.rng.randrange(256)) for _ in range(300))
            lines.append(
                f"union {{ unsigned char raw[300]; {each} v; }} {name} = {{{{{content}}}}};"
            )
            self.variables += [f"{name}.v", f"sizeof {name}.v"]
        return "\n".join(lines) + "\n"


class Values(DebuggerCase):
    def test_random_programs(self):
        for seed in range(int(os.environ.get("CTFKIT_GRAPHS", "6"))):
            cc, form = ("gcc", "clang")[seed % 2], ("gnu", "btf", "gnu")[seed % 3]
            # BTF can hold neither a complex number nor a float that is not aligned.
            program = Program(random.Random(seed), FLOATS * (form == "gnu"))
            self.write("x.c", program.source())
            self.call(cc, "-g", "-w", "-shared", "-Wl,--build-id", "-o", "real.so", "x.c")
            self.call("ctfconvert", f"--format={form}", "-o", "x.so", "real.so")
            self.call("strip", "x.so")
            self.quietly("ctf2dwarf", "--debug-dir=debug", "x.so")
            asked = program.variables
            expected = self.values(asked, "real.so")
            self.assertEqual(len(expected), len(asked))
            for name, ours, real in zip(asked, self.values(asked, "x.so"), expected, strict=True):
                self.assertEqual(ours, real, f"seed {seed}: {name}")
