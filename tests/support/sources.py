"""Seeded random C: units that repeat most of one another's types, and differ in a few."""

import random

SCALARS = ["int", "char", "unsigned long", "short", "double", "_Bool", "void *"]
ODDITIES = ["__int128", "_Complex int", "lanes", "_Atomic int"]
ASSEMBLER = 'asm(".text; .globl {0}; .type {0}, %function; {0}: .long 0; .size {0}, 4");\n'
KINDS = ["struct", "typedef", "struct", "union", "enum", "typedef"]


class _Source:
    """A variant's text depends on the seed alone. What it cites depends on the unit too."""

    def __init__(self, seed: int, number: int, names: int) -> None:
        self.lines = ["typedef int lanes __attribute__((vector_size(16)));"]
        self._seed, self._names = seed, names
        self._picks = random.Random(f"{seed} unit {number}")
        self._dissent = random.Random(seed).choice([0, 0.05, 0.3])
        self._defined: set[int] = set()
        self._declared: set[int] = set()
        for index in range(names):
            if _kind(index) in ("struct", "union"):
                self.lines.append(f"{_name(index)};")
        for index in self._picks.sample(range(names), self._picks.randint(1, names)):
            self._define(index)
        for index in range(self._picks.randint(1, 5)):
            self.lines.append(self._symbol(f"u{number}_{index}"))

    def _define(self, index: int) -> str:
        if index in self._defined:
            return _name(index)
        self._defined.add(index)
        variant = self._picks.randint(1, 2) if self._picks.random() < self._dissent else 0
        chance = random.Random(f"{self._seed} type {index} variant {variant}")
        if _kind(index) == "typedef":
            self.lines.append(f"typedef {self._value(chance, index)} t{index};")
        elif _kind(index) == "enum":
            value = chance.choice(["0", "1", "-1", "1L << 40"])
            name = chance.choice([f"t{index}", f"t{index}", ""])
            self.lines.append(f"typedef enum {name} {{ E{index} = {value} }} e{index};")
        else:
            self.lines.append(f"{_name(index)} {self._body(chance, index)};")
        return _name(index)

    def _body(self, chance: random.Random, below: int) -> str:
        members = [
            f"unsigned m{n} : {chance.choice([1, 3, 32])};"
            if chance.random() < 0.15
            else f"{self._value(chance, below)} m{n};"
            for n in range(chance.randint(1, 3))
        ]
        return f"{{ {' '.join(members)} }}"

    def _value(self, chance: random.Random, below: int) -> str:
        roll = chance.random()
        if roll < 0.25:
            index = chance.randrange(self._names)
            target = _name(index) if _kind(index) in ("struct", "union") else "char"
            return f"__typeof__({chance.choice(['', 'const', 'volatile const'])} {target} *)"
        if roll < 0.5 and below:
            return self._define(chance.randrange(below))
        if roll < 0.62:
            element = f"{chance.choice(['', 'const'])} {self._value(chance, below // 2)}"
            return f"__typeof__({element} {chance.choice(['[2]', '[0]', '[2][3]'])})"
        if roll < 0.72:
            return f"{chance.choice(['struct', 'union'])} {self._body(chance, below // 2)}"
        if roll < 0.8:
            parameter = self._value(chance, below // 2)
            return f"__typeof__(int (*)({parameter} *{chance.choice(['', ' named', ', ...'])}))"
        return chance.choice(ODDITIES if roll < 0.84 else SCALARS)

    def _caller(self, name: str) -> str:
        """Of a function that only assembler defines, so that its declarations give its type."""
        number = self._picks.randrange(3)
        if number not in self._declared:
            self._declared.add(number)
            parameter = self._value(random.Random(f"{self._seed} function {number}"), self._names)
            self.lines.append(f"int shared{number}({parameter} *);")
        return f"int {name}(void) {{ return shared{number}(0) + 1; }}"

    def _symbol(self, name: str) -> str:
        chance, roll = self._picks, self._picks.random()
        if roll < 0.15:
            local = f"struct t0 {self._body(chance, 0)}"
            return f"void *{name}(void) {{ static {local} own; return &own; }}"
        if roll < 0.25:
            return f"int {name}(struct t2 {self._body(chance, 0)} *p) {{ return !p; }}"
        if roll < 0.35:
            self.lines.append("#ifndef OPEN\n#define OPEN\nstruct open { int n, all[]; };\n#endif")
            return f"struct open {name} = {{2, {{1, 2}}}};"
        if roll < 0.42:
            element = self._value(chance, self._names)
            return f"typedef {element} {name}_t; extern {name}_t {name}[]; {name}_t {name}[2];"
        if roll < 0.6:
            return self._caller(name)
        if roll < 0.7:
            return f"int {name}({self._value(chance, self._names)} *p) {{ return !p; }}"
        return f"{self._value(chance, self._names)} {name};"


def _kind(index: int) -> str:
    return KINDS[index % len(KINDS)]


def _name(index: int) -> str:
    prefix = {"typedef": "t", "enum": "e"}.get(_kind(index), f"{_kind(index)} t")
    return f"{prefix}{index}"


def program(seed: int, units: int) -> list[str]:
    names = random.Random(seed).choice([6, 12, 24])
    texts = ["\n".join(_Source(seed, number, names).lines) + "\n" for number in range(units)]
    texts[-1] += "".join(ASSEMBLER.format(f"shared{number}") for number in range(3))
    return texts
