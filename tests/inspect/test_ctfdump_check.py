"""`ctfdump --check` names the fault in a broken dictionary, and finds none in ours."""

import json
import struct

from support import harness
from support.forge import Forge, archive

INT = 1  # every dictionary here starts with `int`


def add_symbols(forge, table, *names):
    of = forge.function(INT) if table == "function" else INT
    for name in names:
        forge.symbol(table, name, of)


def set_flags(forge, flags):
    add_symbols(forge, "function", "b", "a" if flags == 2 else "c")
    add_symbols(forge, "object", "b", "a" if flags == 2 else "c")
    forge.flags = flags


# What is done to a sound dictionary, and the rule and words that must then be reported.
ERRORS = [
    (lambda f: f.pointer(9), "unreadable", "missing type 9"),
    (lambda f: f.typedef("t", 2), "cycle", r"type 2 \(typedef t\) contains itself"),
    (lambda f: f.pointer(2), "cycle", "no struct in it"),
    (lambda f: f.record("s", 4, [("m", 2, 0)]), "cycle", "contains itself"),
    (lambda f: f.record("", 8, [("m", f.pointer(3), 0)]), "cycle", "crashes GNU ld"),
    (lambda f: f.typedef("", INT), "nameless", "type 2 .* has no name"),
    (lambda f: f.enum("e", [("", 0)]), "nameless", "enumerator 1"),
    (lambda f: f.forward("s", 0), "forward-kind", "kind is 0"),
    (lambda f: f.array(INT, 2, index=0), "array-index", "index type is 0"),
    (lambda f: f.array(f.function(INT), 2), "array-element", "functions"),
    (lambda f: f.function(f.function(INT)), "function", "returns a function"),
    (lambda f: f.integer("i", 1, bits=9), "bits", "9 bits"),
    (lambda f: f.integer("i", encoding=16), "encoding", "0x10"),
    (lambda f: f.slice(f.pointer(INT), 3), "slice", "base is not an integer"),
    (lambda f: f.slice(INT, 256), "slice", "256 bits"),
    (lambda f: f.slice(INT, 33, 8), "slice", "more than its base"),
    (lambda f: f.enum("e", [("A", 0)], size=3), "enum-size", "3 bytes"),
    (lambda f: f.enum("e", [("A", 0), ("A", 1)]), "repeated-member", "'A'"),
    (lambda f: f.record("s", 8, [("m", INT, 0), ("m", INT, 32)]), "repeated-member", "'m'"),
    (lambda f: f.record("s", 4, [("m", INT, 8)]), "member-offset", "'m' ends at bit 40"),
    (lambda f: f.record("s", 8, [("a", INT, 0), ("b", INT, 16)]), "member-offset", "'b'.*overlaps"),
    (lambda f: f.record("u", 8, [("m", INT, 32)], "union"), "member-offset", "not 0"),
    (lambda f: f.record("s", 8, [("m", f.function(INT), 0)]), "member-type", "'m'"),
    (lambda f: add_symbols(f, "object", "b", "a"), "unsorted", "object index .* at 'a'"),
    (lambda f: [f.variable(name, INT) for name in "ba"], "unsorted", "variable section"),
    (lambda f: f.variable("", INT), "symbol-name", "no name"),
    (lambda f: f.symbol("function", "f", f.typedef("t", f.function(INT))), "symbol-type", "'f'"),
    (lambda f: set_flags(f, 0x16), "flags", "0x10"),
    (lambda f: f.label("v", 7), "label", "past the last type"),
    (lambda f: [f.label("v", 1), f.label("w", 0)], "label", "'w' ends before"),
    (lambda f: f.strings.extend(b"x"), "string-table", "end with a NUL"),
    (lambda f: f.pointer(0x80000001), "parent", "names no parent"),
]
WARNINGS = [
    (lambda f: f.integer(), "duplicate-root", "type 1 is a root type of the same name"),
    (lambda f: f.record("s", 4, [("m", f.forward("t"), 0)]), "incomplete", "forward by value"),
    (lambda f: f.record("s", 4, [("m", 0, 0)]), "incomplete", "aborts gdb 13"),
    (lambda f: f.array(f.forward("t"), 2), "incomplete", "element type"),
    (lambda f: f.slice(INT, 20, 3), "slice", "no power of two"),
    (lambda f: f.function(INT, 0, INT), "function", "parameter 1 is 0"),
    (lambda f: f.record("s", 1 << 29, []), "struct-size", r"2\^29"),
    (lambda f: f.record("s", 4, [("m", f.enum("e", [("A", 0)]), 3)]), "lost-width", "'m'"),
    (lambda f: add_symbols(f, "object", "a", "a"), "symbol-name", "'a' is repeated"),
    (lambda f: set_flags(f, 2), "unsorted", "neither index"),
]


def sound(dialect="gnu", parent=""):
    forge = Forge(dialect, parent=parent)
    forge.integer()
    return forge


class Check(harness.Case):
    def expect(self, content, severity, rule, words):
        self.write("f", content)
        result = self.call("ctfdump", "--check", "f", status=int(severity == "error"))
        self.assertRegex(result.stderr, rf"^ctfdump: f: .*{severity}: .*{words}.* \[{rule}\]\n")

    def test_each_fault_is_named(self):
        for severity, faults in (("error", ERRORS), ("warning", WARNINGS)):
            for spoil, rule, words in faults:
                with self.subTest(rule=rule, words=words):
                    forge = sound()
                    spoil(forge)
                    self.expect(forge.build(), severity, rule, words)

    def test_faults_of_the_sun_dialects(self):
        self.expect(sound("freebsd").build(), "error", "label", "would drop types")
        forge = sound("illumos")
        forge.symbol("object", "", INT)
        self.expect(forge.build(), "error", "alignment", "the types start at 2")

    def test_faults_of_archives_and_sections(self):
        parent, child = sound().build(), sound(parent=".ctf").build()
        whole = archive({".ctf": parent})
        short = whole[:56] + struct.pack("<Q", 9) + whole[64:]
        self.expect(archive({"a": child, ".ctf": parent}), "error", "archive-order", "not sorted")
        self.expect(archive({".ctf": parent}, model=3), "error", "archive-model", "is 3")
        self.expect(archive({"a": child, "b": child}), "error", "parent", "not in the archive")
        self.expect(short, "error", "archive-size", "9 bytes")
        self.expect(parent + parent, "warning", "concatenated", "2 dictionaries")
        self.expect(parent[:-1], "error", "unreadable", "truncated")

    def test_faults_against_the_elf_file(self):
        forge = sound()
        add_symbols(forge, "object", "", "", "")
        self.write("raw", forge.build())
        self.compile("a", "int x;")
        for section, rule, words in (
            (".ctf", "slots", "3 slots, and .symtab has 1"),
            (".SUNW_ctf", "section-name", "GNU CTF is in .SUNW_ctf"),
        ):
            self.call("objcopy", f"--add-section={section}=raw", "a.o", "b.o")
            self.expect(self.read("b.o"), "error", rule, words)

    def test_strict_and_json(self):
        forge = sound()
        forge.integer()
        self.write("f", archive({".ctf": forge.build()}))
        result = self.call("ctfdump", "--check", "--strict", "--json", "f", status=1)
        report = json.loads(result.stdout)
        self.assertFalse(report["passed"])
        self.assertEqual(
            [(each["severity"], each["rule"], each["member"]) for each in report["faults"]],
            [("warning", "duplicate-root", ".ctf")],
        )

    def test_our_own_output_has_no_fault(self):
        shared = "enum e { A }; struct o { struct s *p; enum e b:2; const char t[2][3]; };"
        self.compile("a", shared + "struct s { int x; } a; struct o p; static int n;")
        self.compile("b", shared + "struct s { long y; } b; struct o q; static char n; void f() {}")
        self.call("gcc", "-shared", "a.o", "b.o", "-o", "lib")
        for dialect in ("gnu", "freebsd", "illumos"):
            for options in (["a.o"], ["lib"], ["--raw", "lib"]):
                self.quietly("ctfconvert", f"--format={dialect}", "-o", "out", *options)
                self.assertEqual(self.quietly("ctfdump", "--check", "--strict", "out"), "")
                (self.dir / "out").unlink()
