"""ctfdump and ctfdiff on BTF, and the kernel verifier's rules."""

import json
import re
import struct

from support import btf_inputs
from support.btf_inputs import SAMPLE, WIDE
from support.forge import BtfForge


class Showing(btf_inputs.Case):
    def test_types_and_symbols_show_tags_and_parameter_names(self):
        text = self.quietly(
            "ctfdump", "--type=node", "--symbol=walk", "--type=ALL", self.pahole("a")
        )
        for line in (
            r"unsigned int many:20; +/\* +0:3 +20 bits",
            r'int __attribute__\(\(btf_type_tag\("user"\)\)\) \*user;',
            r"void \(\*visit\)\(struct node \*, \.\.\.\);",
            r"/\* tag 'narrow' on member few of struct node \*/",
            r"int walk\(node \*from, int depth\);",
            r"/\* tag 'small' on parameter 2 of function walk \*/",
            "ALL = 18446744073709551615,",
        ):
            self.assertRegex(text, line)

    def test_the_header_compiles_to_the_sources_layout(self):
        self.write("types.h", self.quietly("ctfdump", "-c", self.pahole("a")))
        facts = "sizeof(node) == 72 && __builtin_offsetof(node, word) == 56"
        facts += " && ALL == ~0ULL && ALL > 0 && LEAST < -(1LL << 62)"
        self.write("b.c", f'#include "types.h"\n_Static_assert({facts} && LESS == -1, "");')
        for cc in ("gcc", "clang"):
            self.quietly(cc, "-Wall", "-Werror", "-fsyntax-only", "b.c")

    def test_json_agrees_with_bpftool(self):
        for file in (self.clang("a", target="bpfeb"), self.pahole("b")):
            (found,) = json.loads(self.quietly("ctfdump", "--json", "-tS", file))["dictionaries"]
            theirs = json.loads(self.quietly("bpftool", "-j", "btf", "dump", "file", file))["types"]
            self.assertEqual(len(found["types"]), len(theirs))
            self.assertEqual(
                sum(found["bytes"]["kinds"].values()), found["bytes"]["sections"]["types"]
            )
            for ours, other in zip(found["types"], theirs):
                same = {"type": "type_id", "linkage": "linkage", "returns": "ret_type_id"}
                self.assertEqual(ours["name"] or "(anon)", other["name"])
                self.assertEqual(
                    [ours.get(key) for key in same], [other.get(key) for key in same.values()]
                )
                self.assertEqual(
                    [(m["type"], m["bit_offset"], m.get("bits")) for m in ours.get("members", [])],
                    [
                        (m["type_id"], m["bits_offset"], m.get("bitfield_size"))
                        for m in other.get("members", [])
                    ],
                )
                self.assertEqual(
                    [tuple(each.values()) for each in ours.get("entries", [])],
                    [tuple(each.values()) for each in other.get("vars", [])],
                )
        values = {
            e["name"]: e["value"] for each in found["types"] for e in each.get("enumerators", [])
        }
        self.assertEqual(
            [values[key] for key in ("LESS", "ALL", "LEAST")], [-1, 2**64 - 1, -(2**63)]
        )
        self.assertIn(["from", "depth"], [each.get("parameter_names") for each in found["types"]])

    def test_saving_and_conflicts(self):
        forge = BtfForge()
        number = forge.integer()
        for member in "xyx":
            forge.listing("STRUCT", "s", 4, (member, number, 0))
        self.quietly("ctfdump", "-u", "saved", self.embed("a.o", {".BTF": forge.build()}))
        self.assertEqual(self.read("saved"), forge.build())
        self.assertRegex(
            self.quietly("ctfdump", "--conflicts", "saved"), "(?s)s: 2 variants.*x -> y"
        )


class Comparing(btf_inputs.Case):
    def test_what_only_one_format_can_say_is_no_difference(self):
        self.pahole("a")
        self.call("pahole", "-J", "--btf_gen_floats", "a.o")
        for dialect in ("gnu", "freebsd", "illumos"):
            self.call("ctfconvert", f"--format={dialect}", "-o", "both", "a.o")
            self.quietly("ctfdiff", "--new-format=btf", "both", "both")
            self.quietly("ctfdiff", "a", "both")
        self.pahole("b", SAMPLE.replace("grid[2]", "grid[1]").replace("walk", "run") + WIDE)
        report = self.call("ctfdiff", "both", "b", status=1).stdout
        # pahole flattens arrays before 1.32.
        flattens = "nr_elems=2" not in self.quietly("bpftool", "btf", "dump", "file", "a")
        change = "short [6] -> short [3]" if flattens else "short [2][3] -> short [1][3]"
        self.assertRegex(report, f"(?s){re.escape(change)}.*function walk removed")

    def test_two_producers_agree(self):
        self.quietly("ctfdiff", "-tf", self.clang("a"), self.pahole("b", SAMPLE))

    def test_what_only_btf_can_say_is_compared_within_it(self):
        self.clang("old")
        for before, after, report in (
            ('TYPE("user")', 'TYPE("rcu")', r"member 'user': type .*user.* -> .*rcu"),
            ('DECL("entry")', "", "^tag 'entry' on function walk removed\n$"),
            ("grid[2][3]", "grid[3][2]", r"\[2\]\[3\] -> .*\[3\]\[2\]"),
        ):
            self.clang("new", SAMPLE.replace(before, after))
            self.assertRegex(self.call("ctfdiff", "old.o", "new.o", status=1).stdout, report)
        self.quietly("ctfdiff", "old.o", self.clang("new", SAMPLE.replace("depth", "level")))
        files = self.pahole("a", WIDE), self.pahole("b", WIDE.replace("~0", "~1"))
        report = self.call("ctfdiff", *files, status=1).stdout
        self.assertIn(f"value {2**64 - 1} -> {2**64 - 2}", report)


def chain(forge, kind, length):
    """Each record cites the next."""
    for _ in range(length):
        forge.add(kind, "", forge.last + 2)
    forge.integer()


def variable(forge):
    return forge.add("VAR", "v", 1, 1)


# Type 1 is int, 2 a forward, 3 a float, 4 a prototype with an unnamed parameter.
FAULTS = [
    (lambda f: f.add("PTR", "", 1, count=1), "unused-field", "is set"),
    (lambda f: f.add("CONST", "", 1, flag=True), "unused-field", "is set"),
    (lambda f: f.add("FWD", "f", 1), "unused-field", "is set"),
    (lambda f: f.add("PTR", "p", 1), "name", "has no name"),
    (lambda f: f.add("TYPEDEF", "a$b", 1), "name", "not valid"),
    (lambda f: f.add("TYPEDEF", "x" * 513, 1), "name", "not valid"),
    (lambda f: f.add("TYPE_TAG", "", 1), "name", "missing"),
    (lambda f: f.listing("STRUCT", "", 4, ("1st", 1, 0)), "name", "member 1"),
    (lambda f: f.listing("ENUM", "", 4, ("", 0)), "name", "enumerator 1"),
    (lambda f: f.listing("FUNC_PROTO", "", 0, ("a b", 1)), "name", "parameter 1"),
    (lambda f: f.integer(encoding=3), "encoding", "just one"),
    (lambda f: f.integer(bits=33), "bits", "end at 33"),
    (lambda f: f.add("FLOAT", "f", 6), "bits", "6 bytes"),
    (lambda f: f.add("ENUM64", "e", 16), "enum-size", "16 bytes"),
    (lambda f: f.listing("UNION", "", 8, ("a", 1, 32)), "member-offset", "not 0"),
    (lambda f: f.listing("STRUCT", "", 8, ("a", 1, 32), ("b", 1, 0)), "member-offset", "order"),
    (lambda f: f.listing("STRUCT", "", 6, ("a", 1, 32)), "member-offset", "ends at bit 64"),
    (lambda f: f.listing("STRUCT", "", 8, ("a", 3, 8)), "member-offset", "multiple of 32"),
    (lambda f: f.listing("STRUCT", "", 8, ("a", 1, 1), flag=True), "member-offset", "of 8"),
    (lambda f: f.listing("STRUCT", "", 8, ("a", 1, 33 << 24), flag=True), "bits", "width"),
    (lambda f: f.listing("STRUCT", "", 8, ("a", 3, 1 << 24), flag=True), "bits", "width"),
    (lambda f: f.listing("STRUCT", "", 8, ("a", 2, 0)), "member-type", "no size"),
    (lambda f: f.listing("STRUCT", "", 8, ("a", f.add("CONST"), 0)), "member-type", "no size"),
    (lambda f: f.add("ARRAY", "", 0, 1, 3, 2), "array-index", "plain integer"),
    (lambda f: f.add("ARRAY", "", 0, f.integer(bits=3), 1, 2), "array-element", "bit-fields"),
    (lambda f: f.add("ARRAY", "", 0, 1, 1, 2**30), "limit", "4 GiB"),
    (lambda f: f.add("FUNC_PROTO", "", 2), "function", "result"),
    (lambda f: f.listing("FUNC_PROTO", "", 0, ("", 0), ("a", 1)), "function", "parameter 1"),
    (lambda f: f.add("FUNC", "f", 4), "nameless", "parameter"),
    (lambda f: f.add("FUNC", "f", 1), "symbol-type", "FUNC_PROTO"),
    (lambda f: f.add("VAR", "v", 2, 1), "symbol-type", "no size"),
    (lambda f: f.add("VAR", "v", 1, 2), "linkage", "neither"),
    (lambda f: f.add("PTR", "", variable(f)), "reference", "VAR v"),
    (lambda f: f.add("DATASEC", ".data"), "datasec", "size is 0"),
    (lambda f: f.listing("DATASEC", "d", 8, (1, 0, 4)), "datasec", "not a VAR"),
    (lambda f: f.listing("DATASEC", "d", 8, (variable(f), 0, 2)), "datasec", "smaller"),
    (lambda f: f.listing("DATASEC", "d", 8, (variable(f), 6, 4)), "datasec", "beyond"),
    (lambda f: f.listing("DATASEC", "d", 8, (variable(f), 4, 4), (5, 0, 4)), "datasec", "precedes"),
    (lambda f: f.add("DECL_TAG", "t", 1, -1), "tag", "none of"),
    (lambda f: f.add("DECL_TAG", "t", variable(f), 0), "tag", "index 0"),
    (lambda f: f.add("CONST", "", f.add("TYPE_TAG", "t", 1)), "tag", "follows a qualifier"),
    (lambda f: f.listing("STRUCT", "s", 8, ("m", 5, 0)), "cycle", "holds itself"),
    (lambda f: f.add("PTR", "", 5), "cycle", "points to itself"),
    (
        lambda f: (
            f.listing("UNION", "", 8, ("m", 6, 0)),
            f.add("CONST", "", 7),
            f.add("PTR", "", 6),
        ),
        "cycle",
        "itself",
    ),
    (lambda f: chain(f, "PTR", 33), "depth", "through 32"),
    (lambda f: chain(f, "CONST", 33), "depth", "over 32"),
    (lambda f: f.strings.extend(b"x"), "string-table", "NUL"),
]


def sound():
    forge = BtfForge()
    forge.integer()
    forge.add("FWD", "declared")
    forge.add("FLOAT", "float", 4)
    forge.listing("FUNC_PROTO", "", 0, ("", 1), ("", 0))
    return forge


class Checking(btf_inputs.Case):
    def expect(self, content, rule, words):
        result = self.call("ctfdump", "--check", "--json", self.write("in", content), status=1)
        faults = json.loads(result.stdout)["faults"]
        self.assertEqual({fault["rule"] for fault in faults}, {rule}, faults)
        self.assertIn(words, faults[0]["message"])

    def test_each_rule(self):
        for make, rule, words in FAULTS:
            with self.subTest(rule=rule, words=words):
                make(forge := sound())
                self.expect(forge.build(), rule, words)

    def test_the_header(self):
        whole = sound().build()
        self.expect(whole + bytes(4), "sections", "4 bytes follow")
        self.expect(whole[:3] + b"\1" + whole[4:], "flags", "flags")
        sizes = struct.unpack_from("<4I", whole, 8)
        gap = struct.pack("<4I", 4, sizes[1], sizes[2] + 4, sizes[3]) + bytes(4)
        self.expect(whole[:8] + gap + whole[24:], "sections", "gap")
        self.expect(BtfForge().build(), "limit", "no types")

    def test_what_the_kernel_takes_passes(self):
        forge = sound()
        chain(forge, "CONST", 32)
        for _ in range(100):
            forge.add("PTR", "", forge.last)
        self.write("limits", forge.build())
        for file in ("limits", self.pahole("a")):
            self.quietly("ctfdump", "--check", "--strict", file)

    def test_what_libbpf_mends_is_only_a_warning(self):
        source = "extern int helper(int); int v; int f(void) { return helper(v); }"
        result = self.call("ctfdump", "--check", self.clang("a", source))
        self.assertRegex(result.stderr, r"(?s)warning: .*\[linkage\].*warning: .*\[datasec\]")
        self.fails(
            "error: .*linkage", "ctfdump", "--check", self.write("raw", self.section("a.o", ".BTF"))
        )
