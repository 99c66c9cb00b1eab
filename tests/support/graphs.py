"""Seeded random programs: units that mostly agree on their types, as those of one build do."""

import random
from dataclasses import dataclass, field
from typing import Optional

from support.compare import edges
from support.forge import Forge
from support.model import CHAR, KINDS, SIGNED, Member, Type

SCALARS = [("int", 4, SIGNED), ("char", 1, SIGNED | CHAR), ("unsigned int", 4, 0)]


@dataclass
class Unit:
    name: str
    named: dict[str, Type] = field(default_factory=dict)
    symbols: dict[str, Type] = field(default_factory=dict)


class _Builder:
    """
    Each name has a few variants, whose own fields depend on the seed alone. A unit picks a variant
    of each, or knows only a forward, so that definitions which read the same can mean different
    things. A record holds by value only what has a lower number.
    """

    def __init__(self, seed: int, number: int, names: int, slices: bool) -> None:
        self.unit = Unit(f"/src/u{number}.c")
        self._seed, self._names, self._slices = seed, names, slices
        self._picks = random.Random(f"{seed} unit {number}")
        self._dissent = random.Random(seed).choice([0, 0.05, 0.15, 0.4])
        self._scalars = [
            Type("integer", n, size, encoding=e, bits=size * 8) for n, size, e in SCALARS
        ]
        self._types: dict[int, Type] = {}
        self._unfilled: list[int] = []
        for index in range(self._picks.randint(1, 5)):
            self.unit.symbols[f"u{number}_{index}"] = self._value(self._picks, names)
        while self._unfilled:
            index = self._unfilled.pop()
            if self._picks.random() < 0.7:
                self._define(index)

    def _kind(self, index: int) -> str:
        return ("struct", "typedef", "struct", "union", "struct", "enum")[index % 6]

    def _declare(self, index: int) -> Type:
        if index not in self._types:
            self._types[index] = Type("forward", f"t{index}", tag=self._kind(index))
            self._unfilled.append(index)
        return self._types[index]

    def _define(self, index: int) -> Type:
        found = self._declare(index)
        if found.kind != "forward":
            return found
        variant = self._picks.randint(1, 2) if self._picks.random() < self._dissent else 0
        chance = random.Random(f"{self._seed} type {index} variant {variant}")
        found.kind, found.tag = self._kind(index), ""
        if found.kind == "typedef":
            found.ref = self._value(chance, index)
        elif found.kind == "enum":
            found.size = 4
            found.enumerators = [(f"E{chance.randrange(self._names)}", chance.randint(-2, 2))]
        else:
            self._fill(found, chance, index)
        self.unit.named[found.key] = found
        return found

    def _fill(self, record: Type, chance: random.Random, below: int) -> Type:
        for position in range(chance.randint(1, 3)):
            held = self._value(chance, below)
            if self._slices and chance.random() < 0.1:
                held = Type("slice", size=1, ref=self._scalars[0], bits=3, root=False)
            offset = record.size * 8 if record.kind == "struct" else 0
            record.members.append(Member(f"m{position}", offset, held))
            record.size = max(record.size, offset // 8 + max(_size(held), 8))
        return record

    def _value(self, chance: random.Random, below: int) -> Type:
        roll = chance.random()
        if roll < 0.4:
            return Type("pointer", ref=self._target(chance, below))
        if roll < 0.65 and below:
            return self._define(chance.randrange(below))
        if roll < 0.72:
            return Type("array", count=chance.randint(1, 2), ref=self._value(chance, below // 2))
        if roll < 0.8:
            return self._fill(Type(chance.choice(["struct", "union"])), chance, below // 2)
        return chance.choice(self._scalars)

    def _target(self, chance: random.Random, below: int) -> Type:
        roll, index = chance.random(), chance.randrange(self._names)
        if roll < 0.15:
            result, parameter = (Type("pointer", ref=self._target(chance, below)) for _ in "ab")
            return Type("function", ref=result, parameters=[parameter], variadic=roll < 0.05)
        if self._kind(index) == "typedef":
            return self._define(index) if index < below else self._scalars[1]
        return Type("const", ref=self._declare(index)) if roll < 0.3 else self._declare(index)


def _size(each: Type) -> int:
    each = each.resolved()
    return each.count * _size(each.ref) if each.kind == "array" and each.ref else each.size or 8


def program(seed: int, slices: bool = True) -> list[Unit]:
    chance = random.Random(seed)
    names = chance.choice([4, 8, 16])
    return [_Builder(seed, n, names, slices).unit for n in range(chance.randint(2, 8))]


def encode(unit: Unit, dialect: str = "gnu", order: str = "<") -> bytes:
    """A raw dictionary. The Sun dialects have no place in one for the symbols."""
    forge = Forge(dialect, order)
    forge.unit_name = unit.name
    types = [Type("integer", "int", 4, encoding=SIGNED, bits=32)]  # the arrays' index
    ids: dict[Optional[Type], int] = {None: 0, types[0]: 1}
    pending: list[Optional[Type]] = [*unit.symbols.values(), *unit.named.values()]
    while pending:
        if (each := pending.pop()) and each not in ids:
            types.append(each)
            ids[each] = len(types)
            pending += edges(each)

    for each in types:
        if each.kind == "integer":
            forge.integer(each.name, each.size, each.encoding)
        elif each.kind == "slice":
            forge.slice(ids[each.ref], each.bits, each.size)
        elif each.kind == "array":
            forge.array(ids[each.ref], each.count)
        elif each.kind == "function":
            forge.function(*(ids[cited] for cited in edges(each)), *[0] * each.variadic)
        elif each.kind in ("struct", "union"):
            members = [(name, ids[held], offset) for name, offset, held in each.members]
            forge.record(each.name, each.size, members, each.kind)
        elif each.kind == "enum":
            forge.enum(each.name, each.enumerators)
        elif each.kind == "forward":
            forge.forward(each.name, KINDS.index(each.tag))
        else:
            forge.add(each.kind, each.name, ids[each.ref])
    for name, held in sorted(unit.symbols.items()) if forge.is_gnu else []:
        forge.variable(name, ids[held])
    return forge.build()
