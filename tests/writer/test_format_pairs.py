"""Random programs through every pair of formats: each value is the source's, or its loss is told.

The expected values come from the generator, and the actual ones from readers that are not ours.
"""

import itertools
import random

from support import harness, sun
from support.bpftool import Btf
from support.model import BOOL, SIGNED

FORMATS = ("gnu", "freebsd", "netbsd", "illumos", "btf")
INTEGERS = {"signed char": (1, True), "unsigned char": (1, False), "short": (2, True)}
INTEGERS |= {"unsigned": (4, False), "long": (8, True), "unsigned __int128": (16, False)}
VALUES = (0, 5, -1, -(2**31), 2**31 - 1, 2**31, 2**32 - 1, 2**32, -(2**31) - 1, 2**62)


class Program:
    """`facts` gives, for each member of `struct s`, what a reader must be able to tell of it."""

    def __init__(self, seed):
        chance = random.Random(seed)
        self.is_char_signed = seed % 2 == 0
        self.machine = ("x86_64", "aarch64")[seed // 2 % 2]
        self.lines, self.facts, self.enums = [], {}, {}
        scalars = {**INTEGERS, "char": (1, self.is_char_signed)}
        members = ["char letter;"]
        self.facts["letter"] = ([], "integer", 8, self.is_char_signed)
        for number in range(24):
            name, roll = f"m{number}", chance.random()
            spelling, (size, is_signed) = chance.choice(sorted(scalars.items()))
            if roll < 0.3:
                bits = chance.randint(1, 8 * min(size, 8) - 1)
                members.append(f"{spelling} {name} : {bits};")
                self.facts[name] = ([], "bit-field", bits, is_signed)
            elif roll < 0.4:
                least = chance.choice([0, -2])
                members.append(f"enum {{ LEAST{number} = {least}, MOST{number} = 1 }} {name} : 3;")
                self.facts[name] = ([], "bit-field", 3, least < 0)
            elif roll < 0.6:
                values = {f"E{number}_{n}": v for n, v in enumerate(chance.sample(VALUES, 2))}
                body = ", ".join(f"{key} = {value}L" for key, value in values.items())
                self.lines.append(f"enum e{number} {{ {body} }} v{number};")
                self.enums[f"enum e{number}"] = values
            elif roll < 0.7:
                half = [("_Float16", 2)] * (self.machine == "aarch64")
                spelling, size = chance.choice([("float", 4), ("double", 8), *half])
                members.append(f"{spelling} {name};")
                self.facts[name] = ([], "float", 8 * size, None)
            else:
                counts = chance.sample(range(1, 6), chance.randrange(4))
                qualifier = chance.choice(["", "const", "volatile const"])
                members.append(f"{qualifier} {spelling} {name}{''.join(f'[{n}]' for n in counts)};")
                self.facts[name] = (counts, "integer", 8 * size, is_signed)
        self.lines.append(f"struct s {{ {' '.join(members)} }} s;")


def describe(found):
    counts = []
    while (found := found.resolved()).kind == "array":
        counts.append(found.count)
        found = found.ref
    if found.kind == "float":
        return counts, "float", 8 * found.size, None
    base = found.ref.resolved() if found.kind == "slice" else found
    is_signed = base.encoding & (SIGNED | BOOL) == SIGNED or any(v < 0 for _, v in base.enumerators)
    return counts, "integer" if found.root and found is base else "bit-field", found.bits, is_signed


class FormatPairs(harness.Case):
    def read_types(self, file, format_):
        if format_ == "btf":
            return Btf(self.dir / file)
        return self.open(file).parent if format_ == "gnu" else sun.Dict(self.read(file))

    def assert_true_or_told(self, program, found, format_, said):
        for member in found.type("struct s").members:
            expected, actual = program.facts[member.name], describe(member.type)
            # By their convention, the Sun dialects flag `char` as signed; a second format tells.
            if format_ not in ("gnu", "btf") and self.is_plain_char(member):
                expected = (*expected[:3], True)
            if expected[1:3] == ("float", 16) and "_Float16" in said:
                expected = ([2], "integer", 8, False)
            self.assertEqual(actual, expected, member.name)
        for key, values in program.enums.items():
            held = dict(found.type(key).enumerators)
            least, most = min(values.values()), max(values.values())
            is_wide = least < -(2**31) or most >= (2**31 if least < 0 else 2**32)
            for name, value in values.items():
                if name in held:
                    self.assertEqual((held[name] - value) % 2 ** (64 if is_wide else 32), 0, name)
                else:
                    self.assertIn(f"{name} of {key}", said)

    @staticmethod
    def is_plain_char(member):
        found = member.type
        while found.ref:
            found = found.ref
        return found.name == "char" and found.root

    def test_every_pair(self):
        for seed in range(8):
            program = Program(seed)
            sign = "-fsigned-char" if program.is_char_signed else "-funsigned-char"
            target = f"--target={program.machine}-linux-gnu"
            self.compile("a", "\n".join(program.lines), target, sign, cc="clang")
            said, offsets = {}, set()
            for first in FORMATS:
                command = ["ctfconvert", "-v", f"--format={first}", "-o", first, "a.o"]
                said[first] = self.call(*command).stderr
            for first, second in itertools.product(FORMATS, (None, *FORMATS)):
                with self.subTest(seed=seed, first=first, second=second):
                    told = said[first]
                    self.write("out", self.read("a.o" if second else first))
                    if second:
                        command = ["ctfmerge", "-v", f"--format={second}", "-o", "out", first]
                        told += self.call(*command).stderr
                    found = self.read_types("out", second or first)
                    self.assert_true_or_told(program, found, second or first, told)
                    offsets.add(tuple(each[:2] for each in found.type("struct s").members))
            self.assertEqual(
                [[name for name, _ in each] for each in offsets], [list(program.facts)]
            )
