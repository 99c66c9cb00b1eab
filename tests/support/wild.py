"""
Seeded inputs at the edges of what BTF's verifier takes: dictionaries in which any field may be
odd, and C that uses the corners of the language.
"""

import random
import struct
from typing import Sequence, TypeVar

from support.forge import BtfForge, Forge

Choice = TypeVar("Choice")


class _Dice(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.oddness = self.choice([0.0, 0.01, 0.03, 0.15])

    def usually(self, usual: Choice, *odd: Choice) -> Choice:
        return self.choice(odd) if self.random() < self.oddness else usual

    def name(self, usual: str) -> str:
        return self.usually(usual, "", "a$b", "9lives", "é", "x" * 512, "x" * 513, "a b")


class _Pool:
    """The types so far, and the sizes of those that an object can have."""

    def __init__(self, dice: _Dice) -> None:
        self.dice, self.last = dice, 0
        self.sizes: dict[int, int] = {}
        self.widths: dict[int, int] = {}

    def add(self, number: int, size: int = -1, widest: int = 0) -> None:
        self.last = number
        if size >= 0:
            self.sizes[number], self.widths[number] = size, widest

    def any(self) -> int:
        return self.dice.randint(0, self.last)

    def sized(self) -> int:
        return self.dice.usually(self.dice.choice(list(self.sizes)), self.any())

    def members(self, is_union: bool) -> tuple[list[tuple[str, int, int, int]], int]:
        """Names, types, offsets and widths; and the size of the whole."""
        dice, members, end = self.dice, [], 0
        for index in range(dice.randint(0, 4)):
            held = self.sized()
            widest = self.widths.get(held, 0) if dice.random() < 0.4 else 0
            width = dice.usually(widest and dice.randint(1, widest), 33, 128, 200)
            step = 1 if width else 8 * min(max(self.sizes.get(held, 1), 1), 8)
            offset = 0 if is_union else -(-end // step) * step
            offset = dice.usually(offset, offset + 3, offset + 8, 0, offset + (1 << 24)) % 2**31
            members.append((dice.name(f"m{index}"), held, offset, width))
            end = max(end, offset + (width or 8 * self.sizes.get(held, 0)))
        size = -(-end // 8)
        return members, dice.usually(size, max(size - 1, 0), 0, 2**31 - 1) % 2**31


def _btf_record(forge: BtfForge, pool: _Pool, name: str) -> None:
    dice = pool.dice
    kind = dice.choice(["STRUCT", "STRUCT", "UNION"])
    members, size = pool.members(kind == "UNION")
    flag = dice.usually(any(width for *_, width in members), True, False)
    entries: list[Sequence[int | str]] = [
        (member, held, width << 24 | offset) for member, held, offset, width in members
    ]
    pool.add(forge.listing(kind, name, size, *entries, flag=flag), size)


def _btf_symbol(forge: BtfForge, pool: _Pool, name: str) -> None:
    dice, linkage = pool.dice, pool.dice.usually(pool.dice.randint(0, 1), 2, 3)
    parameters: list[Sequence[int | str]] = [
        (dice.name(f"p{n}"), pool.sized()) for n in range(dice.randint(0, 3))
    ]
    if dice.random() < 0.5:
        parameters += [(dice.usually("", "rest"), 0)] * (dice.random() < 0.3)
        pool.add(forge.listing("FUNC_PROTO", "", dice.choice([0, pool.sized()]), *parameters))
        target = forge.add("FUNC", name, dice.usually(pool.last, pool.any()), count=linkage)
    else:
        held, parameters = pool.sized(), []
        target = forge.add("VAR", name, held, linkage)
        size = dice.usually(max(pool.sizes.get(held, 1), 1), 0, 1)
        entries = [(dice.usually(target, pool.any()), 0, size)] * dice.usually(1, 0, 2)
        forge.listing("DATASEC", dice.name(f".{name}"), dice.usually(size, 0, 1), *entries)
    index = dice.usually(dice.randint(-1, len(parameters) - 1), -2, 0, 5)
    target = dice.usually(target, pool.any())
    pool.add(forge.add("DECL_TAG", dice.name("tag"), target, index, flag=dice.random() < 0.5))


def _btf_scalar(forge: BtfForge, pool: _Pool, name: str) -> None:
    dice = pool.dice
    size, roll = dice.usually(dice.choice([1, 2, 4, 8]), 0, 3, 12, 16, 32), dice.random()
    if roll < 0.4:
        bits = dice.usually(size * 8, 0, 5, 24, 128) % 256
        word = dice.usually(dice.choice([0, 1, 2, 4]), 3, 8) << 24 | dice.usually(0, 3) << 16 | bits
        pool.add(forge.add("INT", name, size, word), size, bits)
    elif roll < 0.6:
        pool.add(forge.add("FLOAT", name, max(size, 2)), max(size, 2))
    else:
        kind, value = ("ENUM64", [1, 1]) if size == 8 else ("ENUM", [1])
        enumerator: list[int | str] = [dice.name(f"E{pool.last}"), *value]
        pool.add(forge.listing(kind, name, size, enumerator), size, min(size * 8, 32))


def btf(seed: int) -> bytes:
    dice, forge = _Dice(seed), BtfForge()
    pool = _Pool(dice)
    pool.add(forge.integer("long", 8), 8, 64)
    for number in range(dice.randint(1, 14)):
        name, roll = dice.name(f"t{number}"), dice.randrange(10)
        target = dice.usually(pool.sized(), pool.any(), pool.last + 1, pool.last + 2)
        if roll < 3:
            _btf_record(forge, pool, name)
        elif roll < 5:
            _btf_scalar(forge, pool, name)
        elif roll == 5:
            _btf_symbol(forge, pool, name)
        elif roll == 6:
            count = dice.usually(dice.randint(0, 3), 1 << 29, 2**32 - 1)
            size = count * pool.sizes.get(target, 0) % 2**24
            pool.add(forge.add("ARRAY", "", 0, target, dice.usually(1, pool.any()), count), size)
        elif roll == 7:
            kind = dice.choice(["TYPEDEF", "CONST", "VOLATILE"])
            made = forge.add(kind, name if kind == "TYPEDEF" else dice.usually("", "n"), target)
            pool.add(made, pool.sizes.get(target, -1), pool.widths.get(target, 0))
        elif roll == 8:
            pool.add(forge.add("FWD", name, flag=dice.random() < 0.5))
        else:
            if dice.random() < 0.5:
                target = forge.add("TYPE_TAG", name, target, flag=dice.random() < 0.5)
            pool.add(forge.add("PTR", "", target), 8)
    return forge.build()


def nested_btf(seed: int) -> bytes:
    """A chain of about the depth that the verifier allows, from either end."""
    dice, forge = _Dice(seed), BtfForge()
    length, is_forward = dice.choice([30, 31, 32, 33, 34, 70]), dice.random() < 0.7
    kinds = dice.sample(["STRUCT", "ARRAY", "TYPEDEF", "PTR"], dice.randint(1, 2))
    forge.integer("long", 8)
    for number in range(length):
        kind = dice.choice(kinds)
        target = (forge.last + 2 if number + 1 < length else 1) if is_forward else forge.last
        if kind == "STRUCT":
            forge.listing(kind, f"t{number}", 8, ("m", target, 0))
        elif kind == "ARRAY":
            forge.add(kind, "", 0, target, 1, 1)
        else:
            forge.add(kind, f"t{number}" * (kind == "TYPEDEF"), target)
    return forge.build()


def damaged(original: bytes, seed: int) -> bytes:
    """With one word or bit changed, or a few bytes more or fewer."""
    dice, data = random.Random(seed), bytearray(original)
    at = 4 * dice.randrange(7 if dice.random() < 0.15 else len(data) // 4)
    (word,) = struct.unpack_from("<I", data, at)
    changed = dice.choice([0, word + 1, word - 1, word + 4, word ^ 1 << dice.randrange(32)])
    struct.pack_into("<I", data, at, changed % 2**32)
    return dice.choice([bytes(data)] * 18 + [original[:-1], original + bytes(4)])


def ctf(seed: int) -> bytes:
    dice, forge = _Dice(seed), Forge()
    dice.oddness *= 2
    pool = _Pool(dice)
    pool.add(forge.integer("long", 8), 8, 64)
    for number in range(dice.randint(1, 14)):
        name, roll, target = dice.name(f"t{number}"), dice.randrange(10), pool.sized()
        if roll < 3:
            kind = dice.choice(["struct", "union"])
            members, size = pool.members(kind == "union")
            placed = [
                (member, forge.slice(held, width) if width else held, offset)
                for member, held, offset, width in members
            ]
            pool.add(forge.record(name, size % 2**28, placed, kind), size % 2**28)
        elif roll == 3:
            size = dice.usually(dice.choice([1, 4, 8]), 0, 3, 32)
            word = dice.randrange(8) << 24 | dice.usually(0, 3) << 16 | dice.usually(size * 8, 0, 5)
            kind = dice.choice(["integer", "integer", "float"])
            pool.add(forge.add(kind, name, size, forge.pack("I", word)), size, size * 8)
        elif roll == 4:
            size = dice.usually(dice.choice([1, 2, 4]), 0, 3, 16)
            pool.add(forge.enum(name, [(dice.name(f"E{number}"), 1)], size), size, size * 8)
        elif roll == 5:
            count = dice.usually(dice.randint(0, 3), 1 << 29, 2**32 - 1)
            pool.add(forge.array(target, count), count * pool.sizes.get(target, 0) % 2**24)
        elif roll == 6:
            pool.add(forge.typedef(name, target), pool.sizes.get(target, -1))
        elif roll == 7:
            pool.add(forge.forward(name, dice.choice([6, 7, 8])))
        else:
            pool.add(forge.function(target, *(pool.sized() for _ in range(roll - 8))))
            pool.add(forge.pointer(pool.last), 8)
        forge.variable(dice.name(f"v{number}"), pool.any())
    return forge.build()


_MEMBERS = """
    char NAME|double NAME|long double NAME|_Complex float NAME|__int128 NAME : 125|_Bool NAME : 1
    enum small NAME|enum small NAME : 3|enum wide NAME : 41|unsigned NAME : 32|int : 0|void *NAME
    int (*NAME)(struct unseen)|struct unseen (*NAME)(void)|nothing (*NAME)()|const char NAME[2][3]
    int (*NAME)[1 << 30]|char NAME[1 << 21]|char (*NAME)[1L << 33]|struct {} NAME|_Atomic int NAME
    float NAME __attribute__((vector_size(16)))|int NAME$|enum later *NAME|struct s0 NAME
"""


def source(seed: int) -> str:
    """C for a 64-bit machine."""
    dice = random.Random(seed)
    forms = [each.strip() for each in _MEMBERS.replace("\n", "|").split("|") if each.strip()]
    lines = ["struct unseen; enum later; typedef void nothing; struct s0 { short a : 3; };"]
    lines += ["enum __attribute__((packed)) small { ONE = 1 }; enum wide { MANY = 1L << 40 };"]
    for number in range(1, dice.randint(2, 6)):
        members = "".join(
            dice.choice(forms).replace("NAME", f"m{n}") + ";" for n in range(dice.randint(1, 5))
        )
        kind = dice.choice(["struct", "struct", "union"])
        packing = dice.choice(["", "__attribute__((packed))"])
        lines.append(f"{kind} {packing} s{number} {{ {members} }} *v{number};")
        lines.append(f"nothing f{number}({kind} s{number} *p, ...) {{}}")
    link = dice.choice(
        ["typedef struct {{ t{0} m; }} t{1};", "typedef t{0} t{1};", "typedef t{0} *t{1};"]
        + ["typedef struct n{1} {{ t{0} m[1]; struct n{1} *next; }} t{1};"]
    )
    depth = dice.choice([0, 0, 20, 70])
    lines += ["typedef struct s0 t99;", *(link.format(99 - n, 98 - n) for n in range(depth))]
    lines += [f"t{99 - depth} deep; struct huge {{ char a[1L << {dice.choice([8, 32])}]; }} *huge;"]
    return "\n".join(lines)
