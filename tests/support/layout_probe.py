"""Writes a C program that holds a `ctfdump -c` header to the layouts that the file states."""

import re
from collections import Counter
from typing import Any, Iterator

Record = dict[str, Any]  # a type, as `ctfdump --json` prints it
Types = dict[int, Record]

PREAMBLE = """
#include "types.h"
static int holds(const unsigned char *bytes, unsigned long size, unsigned long first, unsigned bits)
{
    for (unsigned long bit = 0; bit < size * 8; bit++)
        if ((bytes[bit / 8] >> bit % 8 & 1) != (bit >= first && bit < first + bits))
            return 0;
    return 1;
}
#define BITS(type, member, first, bits) { \\
    static const type probe = {.member = -1}; \\
    if (!holds((const unsigned char *)&probe, sizeof probe, first, bits)) \\
        return __builtin_printf("%s: %s\\n", #type, #member), 1; }
"""


def resolve(types: Types, record: Record) -> Record:
    while record["kind"] in ("typedef", "const", "volatile", "restrict"):
        record = types[record["type"]]
    return record


def leaves(types: Types, record: Record, path: str, base: int) -> Iterator[tuple[str, int, int]]:
    """The path, bit offset and bit-field width of each member, through anonymous records."""
    for member in record["members"]:
        offset = base + member["bit_offset"]
        held = resolve(types, types[member["type"]])
        is_narrow = held["kind"] == "integer" and (
            held["bits"] < held["size"] * 8 or re.search(":| bitfield", held["name"])
        )
        if member["name"]:
            width = held["bits"] if is_narrow or held["kind"] == "slice" else 0
            yield path + member["name"], offset, width
        if "members" in held and not held["name"]:
            inner = f"{path}{member['name']}." if member["name"] else path
            yield from leaves(types, held, inner, offset)


def named_records(dump: Record) -> Iterator[tuple[str, Types, Record]]:
    """Each struct or union that has a tag or a typedef, under the name that the header gives it."""
    seen: Counter[tuple[bool, str]] = Counter()
    tables = [{record["id"]: record for record in each["types"]} for each in dump["dictionaries"]]
    for root in (True, False):
        for own in tables:
            types = {0: {"kind": "unknown"}, **tables[0], **own}
            for record in own.values():
                is_tag = record["kind"] in ("struct", "union", "enum")
                if record["root"] != root or not record["name"]:
                    continue
                if not is_tag and record["kind"] != "typedef":
                    continue
                seen[is_tag, record["name"]] += 1
                count = seen[is_tag, record["name"]]
                name = re.sub(r"\W", "_", record["name"]) + (f"___{count}" if count > 1 else "")
                held = resolve(types, record)
                if "members" in held and (is_tag or not held["name"]):
                    yield f"{record['kind']} {name}" if is_tag else name, types, held


def probe(dump: Record) -> str:
    """Sizes and offsets are static assertions; `main` tests bit-fields, on a little-endian host."""
    static, running = [], []
    for name, types, record in named_records(dump):
        static.append(f'_Static_assert(sizeof({name}) == {record["size"]}, "{name}");')
        for path, offset, width in leaves(types, record, "", 0):
            if width:
                running.append(f"BITS({name}, {path}, {offset}, {width})")
            else:
                place = f"__builtin_offsetof({name}, {path}) == {offset // 8}"
                static.append(f'_Static_assert({place}, "{name}: {path}");')
    return "\n".join([PREAMBLE, *static, "int main(void) {", *running, "return 0; }", ""])
