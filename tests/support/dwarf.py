"""Assembler source for DWARF that no compiler would write, or not at that size."""

from itertools import chain
from typing import Iterable

# Each abbreviation's tag, whether it has children, and its attributes with their forms.
NAME, TYPE, SIZE, ADDRESS = (0x03, 0x08), (0x49, 0x13), (0x0B, 0x06), (0x02, 0x18)
ANNOTATION = (0x2139, 0x13)  # as GCC 16 has it
ABBREVIATIONS: dict[str, tuple[int, bool, list[tuple[int, int]]]] = {
    "unit": (0x11, True, [NAME, (0x13, 0x0B)]),
    "base": (0x24, False, [NAME, SIZE, (0x3E, 0x0B)]),
    "pointer": (0x0F, False, [TYPE]),
    "const": (0x26, False, [TYPE]),
    "typedef": (0x16, False, [NAME, TYPE]),
    "struct": (0x13, True, [NAME, SIZE]),
    "member": (0x0D, False, [NAME, TYPE, (0x38, 0x06)]),
    "enum": (0x04, True, [NAME, SIZE]),
    "enumerator": (0x28, False, [NAME, (0x1C, 0x06)]),
    "variable": (0x34, False, [NAME, TYPE, (0x3F, 0x19)]),
    "global": (0x34, False, [NAME, TYPE, ADDRESS, (0x3F, 0x19)]),
    "static": (0x34, False, [NAME, TYPE, ADDRESS]),
    "block": (0x0B, True, []),
    "set": (0x20, False, [TYPE, SIZE]),
    "struct with sibling": (0x13, True, [NAME, SIZE, (0x01, 0x13)]),
    "void pointer": (0x0F, False, []),
    "ptrauth": (0x4300, False, [TYPE, (0x3E04, 0x0B)]),
    "immutable": (0x4B, False, [TYPE]),
    "future qualifier": (0x60, False, [TYPE]),
    "future type": (0x61, False, [TYPE, SIZE]),
    "annotation": (0x6001, False, [NAME, (0x1C, 0x08)]),
    "chained annotation": (0x6001, False, [NAME, (0x1C, 0x08), ANNOTATION]),
    "tagged pointer": (0x0F, False, [TYPE, ANNOTATION]),
    "tagged member": (0x0D, False, [NAME, TYPE, (0x38, 0x06), ANNOTATION]),
    "tagged variable": (0x34, False, [NAME, TYPE, (0x3F, 0x19), ANNOTATION]),
    "declaration": (0x34, False, [NAME, TYPE, (0x3F, 0x19), (0x3C, 0x19)]),
    "tagged definition": (0x34, False, [(0x47, 0x13), ADDRESS, ANNOTATION]),
    "skippable struct": (0x13, True, [(0x03, 0x0E), SIZE, (0x01, 0x13)]),
}
CODES = {name: code for code, name in enumerate(ABBREVIATIONS, 1)}
DIRECTIVES = {
    0x08: '.asciz "{}"',
    0x13: ".long .L{} - .Lunit",
    0x06: ".long {}",
    0x0E: '.pushsection .debug_str, "MS", @progbits, 1; 1: .asciz "{}"; .popsection; .long 1b',
    0x0B: ".byte {}",
    0x18: ".byte 9, 3; .quad {}",
}
END = ".byte 0"  # of an entry's children


def entry(kind: str, *values: object, label: object = "") -> str:
    """A type is cited by its label; `int` is always there."""
    forms = [form for _, form in ABBREVIATIONS[kind][2] if form in DIRECTIVES]
    fields = [DIRECTIVES[form].format(value) for form, value in zip(forms, values)]
    return "; ".join([f".L{label}:" * (label != "") + f".byte {CODES[kind]}", *fields])


def variable(name: str, of: object, size: int = 4) -> str:
    return f".comm {name}, {size}; " + entry("variable", name, of)


def unit(entries: Iterable[str], name: str = "a.c") -> str:
    lines = [".section .debug_abbrev"]
    for kind, (tag, has_children, attributes) in ABBREVIATIONS.items():
        numbers = [CODES[kind], tag, int(has_children), *chain(*attributes), 0, 0]
        lines.append(f".uleb128 {', '.join(map(str, numbers))}")
    lines += [END, ".section .debug_info", ".Lunit: .long .Lend - .Lunit - 4"]
    lines += [".short 4; .long .debug_abbrev; .byte 8", entry("unit", name, 12)]
    lines += [entry("base", "int", 4, 5, label="int"), *entries, END, ".Lend:\n"]
    return "\n".join(lines)
