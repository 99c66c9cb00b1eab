"""Seeded random C declarations, and a probe that has the compiler state their layouts."""

import random
import struct
from dataclasses import dataclass, field
from typing import Iterator

from support.elf import Elf
from support.model import Type

PRELUDE = """typedef unsigned int word; typedef const short fixed;
enum __attribute__((packed)) tiny { TINY = 1 }; enum plain { PLAIN = -1, PLAINER = 0 };
typedef float lanes __attribute__((vector_size(8)));"""
WIDTHS = {"char": 8, "short": 16, "int": 32, "word": 32, "fixed": 16, "long long": 64}
WIDTHS |= {"_Bool": 1, "enum tiny": 8, "enum plain": 32, "unsigned char": 8}
SCALARS = [*WIDTHS, "long", "double", "long double", "void *", "float _Complex", "lanes"]
SHAPES = ["[3]", "[2][5]", "[0]", " __attribute__((aligned(16)))", *[""] * 8]

Layout = dict[str, tuple[int, int]]  # a member's offset and bit-field width; "" has the size


@dataclass
class Record:
    name: str
    members: dict[str, bool] = field(default_factory=dict)  # whether each is a bit-field


class Declarations:
    """Structs and unions with bit-fields, packing and over-alignment, nested in one another."""

    def __init__(self, seed: int, count: int, full_width: bool = True) -> None:
        """`full_width` allows bit-fields that fill their types, which Clang's DWARF omits."""
        self._chance = random.Random(seed)
        self._full_width = full_width
        self.records: list[Record] = []
        lines = [PRELUDE]
        for number in range(count):
            record = Record(f"{self._keyword()} t{number}")
            lines.append(f"{record.name} {self._body(record, 0)}; {record.name} *v{number};")
            self.records.append(record)
        self.source = "\n".join(lines) + "\n"

    def _keyword(self) -> str:
        return self._chance.choice(["struct", "struct", "union"])

    def _body(self, record: Record, depth: int) -> str:
        count = self._chance.randint(1, 6)
        members = " ".join(self._member(record, depth, index) for index in range(count))
        return f"{{ {members} }}" + " __attribute__((packed))" * (self._chance.random() < 0.3)

    def _member(self, record: Record, depth: int, index: int) -> str:
        chance, name = self._chance, f"m{len(record.members)}"
        base, roll = chance.choice(list(WIDTHS)), chance.random()
        if roll < 0.1 and index:
            return f"{base} :{chance.randint(0, WIDTHS[base])};"
        if roll > 0.9 and depth < 2:
            return f"{self._keyword()} {self._body(record, depth + 1)};"
        record.members[name] = roll < 0.45
        if record.members[name]:
            widest = max(WIDTHS[base] - (not self._full_width), 1)
            return f"{base} {name}:{chance.choice([widest, chance.randint(1, widest)])};"
        held = chance.choice(SCALARS + [each.name for each in self.records[:12]])
        return f"{held} {name}{chance.choice(SHAPES)};"

    def probe(self) -> str:
        """Has sizes and offsets in `.facts`, and in `.bits` an object for each bit-field."""
        objects: list[str] = []
        facts, values = [], []
        for record in self.records:
            facts.append(f"sizeof({record.name})")
            for member, is_bit_field in record.members.items():
                if is_bit_field:
                    facts.append(f"__builtin_offsetof(struct bits, b{len(objects)})")
                    values.append(f".b{len(objects)} = {{.{member} = -1}}")
                    objects.append(f"{record.name} b{len(objects)};")
                else:
                    facts.append(f"__builtin_offsetof({record.name}, {member})")
        return f"""{self.source} struct bits {{ {" ".join(objects)} }};
            __attribute__((section(".bits"))) struct bits bits = {{ {", ".join(values)} }};
            __attribute__((section(".facts"))) unsigned facts[] = {{ {", ".join(facts)} }};"""

    def layouts(self, probe: Elf) -> dict[str, Layout]:
        """Reads the compiled probe."""
        facts = (n for (n,) in struct.iter_unpack(probe.order + "I", probe.content(".facts")))
        bits, step = probe.content(".bits"), 1 if probe.order == ">" else -1
        found = {}
        for record in self.records:
            size = next(facts)
            layout = found[record.name] = {"": (size, 0)}
            for member, is_bit_field in record.members.items():
                offset = next(facts)
                layout[member] = (offset * 8, 0)
                if is_bit_field:
                    pattern = "".join(
                        f"{byte:08b}"[::step] for byte in bits[offset : offset + size]
                    )
                    layout[member] = (pattern.index("1"), pattern.count("1"))
        return found


def layout_of(record: Type) -> Layout:
    """The same from CTF, looking into unnamed members."""

    def walk(holder: Type, base: int) -> Iterator[tuple[str, tuple[int, int]]]:
        for name, offset, held in holder.members:
            if name:
                is_bit_field = held.kind == "slice" or ":" in held.name
                yield name, (base + offset, held.bits if is_bit_field else 0)
            else:
                yield from walk(held.resolved(), base + offset)

    return {"": (record.size, 0), **dict(walk(record, 0))}
