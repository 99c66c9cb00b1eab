"""libctfkit, through programs that use only its header."""

import json
import random
import struct

from support import harness

USER = harness.BUILD / "tests/library/library-user"
STARVED = harness.BUILD / "tests/library/library-starved"
FORMATS = ["gnu", "freebsd", "illumos", "btf"]

SYSTEM, BAD_INPUT, BAD_ARGUMENT, NOT_FOUND, NO_TYPES, NO_PARENT, CANNOT_HOLD = range(2, 9)
VOID, INTEGER, ARRAY, FUNCTION, STRUCT, ENUM, FORWARD = 1, 2, 5, 6, 7, 9, 10
SIGNED, BOOL, VARIADIC = 1, 2, 8
RAW, STRICT, STRIP_DEBUG = 1, 2, 4

SOURCE = """
    typedef unsigned long word;
    enum mood { SAD = -1, GLAD = 7 };
    struct node {
        struct node *next;
        word grid[2][3];
        unsigned low : 3;
        int high : 9;
        union { _Bool flag; enum mood mood; };
        void (*visit)(struct absent *, ...);
    } root;
    static short counter;
    int count(struct node *from) { return counter; }
"""
NODE = [
    ["struct node *next", 0, 0, 0],
    ["word grid[2][3]", 64, 0, 0],
    ["unsigned int low", 448, 3, 0],
    ["int high", 451, 9, 0],
    ["union {...}", 480, 0, 0],
    ["void (*visit)(struct absent *, ...)", 512, 0, 0],
]


class Library(harness.Case):
    def make(self, dialect="gnu", name="lib", source=SOURCE, *flags):
        self.call("ld", "-shared", "-o", name, self.compile(name, source, "-fPIC", *flags))
        self.quietly("ctfconvert", "--strip-debug", f"--format={dialect}", name)
        return name

    def archive(self):
        first = self.compile("a", f"{SOURCE} struct config {{ int x; }} a, b;")
        second = self.compile("b", "struct config { char y[9]; struct node *n; } other;")
        self.call("ld", "-r", "-o", "both", first, second)
        self.quietly("ctfconvert", "both")
        return "both"

    def child(self, dialect):
        parent = self.make(dialect, "parent")
        self.make(dialect, "child", SOURCE + "struct tree { struct node top; word n : 5; } tree;")
        self.quietly("ctfmerge", "-d", parent, "-o", "child", "child")
        return "child", parent

    def describe(self, *paths):
        lines = [json.loads(line) for line in self.quietly(USER, "describe", *paths).splitlines()]
        types = {each["type"]: each for each in lines[::-1] if "type" in each}
        return types, {each["symbol"] for each in lines if "symbol" in each}

    def refuses(self, code, pattern, *words):
        result = self.call(USER, *words, status=code)
        self.assertRegex(result.stdout, pattern)
        self.assertEqual(result.stderr, "")


class Reading(Library):
    def test_every_format_gives_the_same_answers(self):
        for dialect in FORMATS:
            with self.subTest(dialect):
                types, symbols = self.describe(self.make(dialect))
                self.assertEqual(types["struct node"]["members"], NODE)
                mood = [["SAD", 0, 0, -1], ["GLAD", 0, 0, 7]]
                self.assertEqual(types["enum mood"]["members"], mood)
                for name, facts in {
                    "struct node": dict(kind=STRUCT, size=72, found=1, name="node"),
                    "word [2][3]": dict(kind=ARRAY, size=48, length=2, under=ARRAY),
                    "word": dict(size=8, found=1, under=INTEGER),
                    "enum mood": dict(kind=ENUM, traits=SIGNED, size=4),
                    "struct absent": dict(kind=FORWARD, size=0, found=1),
                    "void (struct absent *, ...)": dict(kind=FUNCTION, traits=VARIADIC, under=VOID),
                    "int": dict(traits=SIGNED),
                    "_Bool": dict(traits=BOOL),
                }.items():
                    self.assertEqual({key: types[name][key] for key in facts}, facts, name)
                self.assertLessEqual({"struct node root", "int count(struct node *)"}, symbols)
                sizes = self.quietly(USER, "find", "lib", "", "unsigned long", "counter", "node")
                self.assertEqual(sizes.split(), ["8", "2", "0"])

    def test_another_machine(self):
        self.compile("x", SOURCE, "--target=powerpc-linux-gnu", cc="clang")
        self.quietly("ctfconvert", "--raw", "-o", "raw", "x.o")
        self.assertIn('"big_endian": 1', self.quietly(USER, "describe", "raw"))
        self.assertEqual(self.describe("raw")[0]["struct node"]["size"], 40)

    def test_ctf_from_gcc_and_gnu_ld(self):
        self.call("gcc", "-shared", "-o", "lib", self.compile("x", SOURCE, "-fPIC", "-gctf"))
        types, symbols = self.describe("lib")
        self.assertEqual(types["struct node"]["members"][2:5], NODE[2:5])
        self.assertIn("struct node root", symbols)

    def test_a_huge_struct(self):
        types, _ = self.describe(self.make("gnu", "lib", "struct s { char a[1 << 30], b; } *s;"))
        self.assertEqual(types["struct s"]["members"][1], ["char b", 8 << 30, 0, 0])

    def test_a_child_sees_its_own_types_first_and_then_its_parents(self):
        names = ["struct config", "struct node", "other", "root"]
        path = self.archive()
        found = [self.quietly(USER, "find", path, member, *names).split() for member in ("", "b.c")]
        self.assertEqual(found, [["4", "72", "0", "72"], ["24", "72", "24", "72"]])
        self.refuses(NOT_FOUND, "'c.c'", "find", path, "c.c")

    def test_a_global_is_found_wherever_it_lies_and_before_a_static(self):
        self.assertEqual(self.quietly(USER, "find", self.archive(), "?", "other"), "24\n")
        self.refuses(NOT_FOUND, "'none'", "find", "both", "?", "none")
        static = self.compile("a", "static char v[3]; char *get(void) { return v; }")
        self.call("ld", "-shared", "-o", "lib", static, self.compile("b", "long v = 1;"))
        for dialect in FORMATS:
            self.quietly("ctfconvert", f"--format={dialect}", "-o", dialect, "lib")
            self.assertEqual(self.quietly(USER, "find", dialect, "?", "v"), "8\n", dialect)

    def test_a_static_does_not_stand_in_for_a_global_that_has_no_slot(self):
        static = self.compile("a", "static char v[3]; char *get(void) { return v; }")
        self.call("ld", "-shared", "-o", "lib", static, self.compile("b", "__thread long v = 1;"))
        self.quietly("ctfconvert", "--format=freebsd", "lib")
        self.refuses(NOT_FOUND, "'v'", "find", "lib", "?", "v")

    def test_a_parent_in_another_file(self):
        for dialect in FORMATS:
            with self.subTest(dialect):
                child, parent = self.child(dialect)
                types, symbols = self.describe(child, parent)
                self.assertEqual(types["struct tree"]["members"][0][0], "struct node top")
                self.assertEqual(types["struct tree"]["members"][1][1:3], [576, 5])
                self.assertIn("struct tree tree", symbols)
                self.refuses(NO_PARENT, "error: child", "describe", child)

    def test_errors_have_codes(self):
        self.refuses(SYSTEM, "missing: No such file", "describe", "missing")
        self.refuses(NO_TYPES, "x.o", "describe", self.compile("x", SOURCE))
        self.refuses(BAD_INPUT, "x.c", "describe", "x.c")

    def test_cycles_are_errors(self):
        integer = struct.pack("<4I", 1, 1 << 24, 4, 32)
        for records in (
            struct.pack("<3I", 1, 8 << 24, 2),  # a typedef of itself
            struct.pack("<3I", 0, 2 << 24, 2),  # a pointer to itself
            struct.pack("<6I", 1, 4 << 24 | 1, 4, 1, 2, 0),  # a struct that holds itself
        ):
            size = len(integer + records)
            header = struct.pack("<HBB5I", 0xEB9F, 1, 0, 24, 0, size, size, 3)
            self.write("cycle", header + integer + records + b"\0x\0")
            self.refuses(BAD_INPUT, "cycle that C cannot have", "describe", "cycle")

    def test_damage_gives_an_error_or_answers(self):
        chance = random.Random(1)
        for dialect, path in [(name, self.make(name, name)) for name in FORMATS] + [
            ("gnu", self.archive())
        ]:
            self.call("ctfmerge", f"--format={dialect}", "--no-compress", "--raw", "-oraw", path)
            whole = self.read("raw")
            cut = [self.write(f"cut{n}", whole[:n]) for n in range(0, len(whole) - 8, 23)]
            self.assertNotIn("0", self.quietly(USER, "try", *cut).split())
            for number in range(300):
                damaged = bytearray(whole)
                for _ in range(2):
                    damaged[chance.randrange(len(whole))] = chance.choice([0, 1, 2, 9, 0x80, 0xFF])
                self.write(str(number), damaged)
            codes = self.quietly(USER, "try", *map(str, range(300))).split()
            self.assertLessEqual({"0", str(BAD_INPUT)}, set(codes))


class Building(Library):
    def test_it_writes_what_the_programs_write(self):
        self.compile("x", SOURCE)
        for dialect in FORMATS:
            self.quietly("ctfconvert", f"--format={dialect}", "--strip-debug", "-otheirs", "x.o")
            self.quietly(USER, "convert", dialect, str(STRIP_DEBUG), "ours", "x.o")
            self.assertTrue(self.read("ours") == self.read("theirs"), dialect)
        self.quietly("ctfmerge", "--format=gnu", "--raw", "-o", "merged", "ours")
        self.quietly(USER, "merge", "gnu", str(RAW), "raw", "ours")
        self.assertTrue(self.read("raw") == self.read("merged"))

    def test_losses_and_mistakes(self):
        self.compile("x", "enum wide { BIG = 1ULL << 40 } wide;")
        self.refuses(0, f"^warning {CANNOT_HOLD}: x.o: .*BIG", "convert", "", "0", "out", "x.o")
        self.refuses(CANNOT_HOLD, "^error: .*BIG", "convert", "", str(STRICT), "strict", "x.o")
        self.assertFalse((self.dir / "strict").exists())
        self.refuses(BAD_ARGUMENT, "'stabs'", "convert", "stabs", "0", "out", "x.o")
        self.refuses(BAD_ARGUMENT, "0x100", "convert", "", "0x101", "out", "x.o")
        self.refuses(
            NO_TYPES, "y.o", "merge", "", str(RAW), "raw", self.compile("y", "int y;", "-g0")
        )
