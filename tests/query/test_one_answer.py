"""One program is asked the same questions by every route, and gives one answer."""

import json
import re

from support import harness
from support.forge import BtfForge, Forge

USER = harness.BUILD / "tests/library/library-user"
FORMATS = ["gnu", "freebsd", "netbsd", "illumos", "btf"]

SOURCE = """
    typedef unsigned short half;
    enum mood { SAD = -1, GLAD = 7 };
    struct flags { unsigned a : 3; unsigned b; char c; long d; } flags;
    struct mixed { char c; half h : 9; char d; long long wide : 40; int i; char tail; } mixed;
    struct nested { char c; struct flags inner[2]; enum mood mood; void (*call)(int); } nested;
    struct __attribute__((packed)) tight { char c; int i; short s : 4; } tight;
    union either { char bytes[9]; long word; unsigned bit : 1; } either;
"""
# By the x86-64 ABI: size, holes, their bytes and padding; then each offset and width in bits.
EXPECTED = {
    "struct flags": ((24, 1, 7, 0), [(0, 3), (32, 0), (64, 0), (128, 0)]),
    "struct mixed": ((24, 2, 4, 3), [(0, 0), (16, 9), (32, 0), (64, 40), (128, 0), (160, 0)]),
    "struct nested": ((72, 2, 11, 0), [(0, 0), (64, 0), (448, 0), (512, 0)]),
    "struct tight": ((6, 0, 0, 0), [(0, 0), (8, 0), (40, 4)]),
    "union either": ((16, 0, 0, 7), [(0, 0), (0, 0), (0, 1)]),
}
TOTALS = ("size", "holes", "hole_bytes", "padding")


class OneAnswer(harness.Case):
    def by_text(self, file, name):
        text = self.quietly("ctfdump", f"--type={name}", file)
        holes = [int(each) for each in re.findall(r"hole: (\d+) byte", text)]
        padding = sum(int(each) for each in re.findall(r"padding: (\d+) byte", text))
        size, count = map(int, re.search(r"size: (\d+), .*holes: (\d+)", text).groups())
        self.assertEqual(count, len(holes), text)
        places = re.findall(r"; +/\* +(\d+)(?::(\d) +(\d+) bit)?", text)
        fields = [(8 * int(byte) + int(bit or 0), int(bits or 0)) for byte, bit, bits in places]
        return (size, count, sum(holes), padding), fields

    def by_json(self, file, name):
        (found,) = json.loads(self.quietly("ctfdump", f"--type={name}", "--json", file))["types"]
        fields = [(m["bit_offset"], m["bits"] * m["bit_field"]) for m in found["members"]]
        return tuple(found[key] for key in TOTALS), fields

    def by_list(self, file):
        rows = [line.split("\t") for line in self.quietly("ctfdump", "--list", file).splitlines()]
        return {name: tuple(map(int, totals)) for name, *totals in rows}

    def by_library(self, file):
        lines = [json.loads(line) for line in self.quietly(USER, "describe", file).splitlines()]
        return {
            each["type"]: (each["size"], [tuple(member[1:3]) for member in each["members"]])
            for each in lines
            if each.get("type") in EXPECTED
        }

    def test_every_route_gives_the_layout_of_the_abi(self):
        dwarf = self.compile("a", SOURCE)
        for form in FORMATS:
            self.quietly("ctfconvert", f"--format={form}", "--strip-debug", "-o", form, dwarf)
        for file in (dwarf, *FORMATS):
            with self.subTest(file=file):
                for name, expected in EXPECTED.items():
                    self.assertEqual(self.by_text(file, name), expected, name)
                    self.assertEqual(self.by_json(file, name), expected, name)
                totals = {name: answer[0] for name, answer in EXPECTED.items()}
                self.assertEqual(self.by_list(file), totals)
                self.quietly("ctfdiff", dwarf, file)
        for file in FORMATS:
            sized = {name: (totals[0], fields) for name, (totals, fields) in EXPECTED.items()}
            self.assertEqual(self.by_library(file), sized, file)

    def test_a_bit_precise_integer_is_no_bit_field(self):
        forge = Forge()
        forge.record("flags", 1, [("m", forge.integer("_BitInt(7)", 1, bits=7), 0)])
        self.write("in", forge.build())
        self.assertEqual(self.by_json("in", "flags")[1], [(0, 0)])
        self.assertEqual(self.by_library("in"), {"struct flags": (1, [(0, 0)])})

    def test_members_are_taken_in_order_of_offset(self):
        forge = BtfForge()
        number = forge.integer()
        record = forge.listing("STRUCT", "flags", 8, ("late", number, 32), ("early", number, 0))
        forge.add("DECL_TAG", "mark", record, 0)
        self.write("in", forge.build())
        self.quietly("ctfmerge", "--strict", "--raw", "-o", "merged", "in")
        self.quietly("ctfdump", "--check", "merged")
        for file in ("in", "merged"):
            self.assertEqual(self.by_text(file, "flags"), ((8, 0, 0, 0), [(0, 0), (32, 0)]))
            self.assertEqual(self.by_library(file), {"struct flags": (8, [(0, 0), (32, 0)])})
            self.assertIn("'mark' on member late", self.quietly("ctfdump", "--type=flags", file))
            self.assertRegex(self.quietly("ctfdump", "-c", file), r"int early;\s+int late;")

    def test_pointers_are_short_if_only_those_fit(self):
        for size, offset in ((8, 32), (16, 64)):
            forge = BtfForge()
            forge.listing("STRUCT", "flags", size, ("prev", forge.add("PTR", "", 0), offset))
            self.write("in", forge.build())
            self.quietly("ctfdump", "--check", "in")
            self.assertRegex(self.quietly("ctfdump", "--type=flags", "in"), rf"{size // 2} \*/")
            self.assertEqual(self.by_json("in", "flags")[0], (size, 1, size // 2, 0))


class WhatOnlyDwarfHas(harness.Case):
    def test_wide_enumerators_and_parameter_names(self):
        self.compile("a", "enum big { FAR = 1L << 40 } e; int f(int count) { return count; }")
        self.assertIn("FAR = 1099511627776", self.quietly("ctfdump", "--type=big", "a.o"))
        self.assertIn("int f(int count)", self.quietly("ctfdump", "--symbol=f", "a.o"))
        self.compile("b", "enum big { FAR = 1L << 41 } e; int f(int other) { return other; }")
        changes = self.call("ctfdiff", "a.o", "b.o", status=1).stdout
        self.assertIn("1099511627776 -> 2199023255552", changes)
        self.assertNotIn("function f", changes)

    def test_alignment(self):
        source = """
            typedef long loose __attribute__((aligned(2)));
            struct queue { int head; _Alignas(64) int tail; };
            struct all { char c; struct queue queue; short s; loose l; char d; int i; } all;
        """
        facts = "_Alignof(struct queue), _Alignof(loose), sizeof all, offsetof(struct all, l)"
        for cc in ("gcc", "clang"):
            # The second unit repeats the first's types, but for their alignment.
            plain = self.compile("plain", "typedef long loose; loose first;", cc=cc)
            self.call("ld", "-r", "-o", "both", plain, self.compile("a", source, cc=cc))
            text = self.quietly("ctfdump", "--type=queue", "--type=all", "both")
            self.assertIn("hole: 60 bytes, for alignment */", text)
            self.assertIn("holes: 1 (60 bytes), aligned: 64 */", text)
            self.assertRegex(text, r"hole: 1 byte \*/\s+int i;")
            loose = json.loads(self.quietly("ctfdump", "--type=loose", "--json", "both"))["types"]
            self.assertCountEqual([each.get("aligned") for each in loose], [2, None])
            self.write("types.h", self.quietly("ctfdump", "-c", "a.o"))
            for name, types in (("own", source), ("header", '#include "types.h"')):
                self.compile(name, f"#include <stddef.h>\n{types}\nlong facts[] = {{{facts}}};")
            self.assertEqual(self.section("own.o", ".data"), self.section("header.o", ".data"))


class SaidOnce(harness.Case):
    def test_a_variant_comes_with_the_units_that_have_it(self):
        bodies = {"narrow": "int fd;", "wide": "int fd; long seen;"}
        objects = [
            self.compile(f"{name}{n}", f"struct port {{ {bodies[name]} }} {name}{n};")
            for name, count in (("narrow", 3), ("wide", 2))
            for n in range(count)
        ]
        self.call("ld", "-r", "-o", "dwarf", *objects)
        self.quietly("ctfconvert", "-o", "ctf", "dwarf")
        for file in ("dwarf", "ctf"):
            text = self.quietly("ctfdump", "--type=port", file)
            self.assertEqual(text.count("struct port {"), 2)
            self.assertIn("/* in wide0.c, wide1.c */\nstruct port {", text)
            variants = json.loads(self.quietly("ctfdump", "--type=port", "--json", file))["types"]
            self.assertEqual([v.get("units") for v in variants], [None, ["wide0.c", "wide1.c"]])
            for query, rows in ((["--list"], 2), (["--type=port", "--offset=8"], 1)):
                self.assertEqual(self.quietly("ctfdump", *query, file).count("\n"), rows)
            header = self.quietly("ctfdump", "-c", "--member=wide1.c", file)
            self.assertEqual(header.count("long seen;"), 1)
            only = self.quietly("ctfdump", "--type=port", "--member=wide1.c", file)
            self.assertEqual(
                re.findall(r"/\* in .*|size: \d+", only), ["/* in wide1.c */", "size: 16"]
            )
