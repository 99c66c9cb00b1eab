"""ctfdump's queries, on DWARF, CTF and BTF."""

import json
import re

from support.harness import Case

SOURCE = """
typedef struct { int count; } ref_t;
struct point { short x, y; };
struct other { char c; } other;
struct shape {
    char kind; struct point at[2]; ref_t ref; union { long n; struct point *next; };
    char name[41]; unsigned a : 3, b : 5; double area; char last;
} shape;
"""


class Queries(Case):
    def setUp(self):
        super().setUp()
        self.call("cp", self.compile("x", SOURCE), "dwarf")
        for form in ("gnu", "btf"):
            self.call("ctfconvert", f"--format={form}", "--raw", "-o", form, "dwarf")

    def ask(self, *options):
        dwarf, *others = [self.quietly("ctfdump", *options, f) for f in ("dwarf", "gnu", "btf")]
        self.assertEqual(others, [dwarf, dwarf])
        return dwarf

    def rows(self, *options):
        return [line.split("\t") for line in self.ask(*options).splitlines()]

    def test_offsets(self):
        for offset, paths in (("8", ["at[1].y"]), ("0x11", ["n", "next"]), ("65", ["a", "b"])):
            rows = self.rows("--type=shape", f"--offset={offset}")
            self.assertEqual([row[1] for row in rows], paths)
        self.assertEqual(self.rows("--type=shape", "--offset=1")[0][3], "(padding)")
        self.fails("byte 88 lies outside", "ctfdump", "--type=shape", "--offset=88", "gnu")

    def test_users(self):
        self.assertEqual(
            self.rows("--contains=point"), [["struct shape", "at", "2", "struct point [2]"]]
        )
        self.assertEqual(
            self.rows("--points-to=po*"), [["struct shape", "next", "16", "struct point *"]]
        )
        self.fails("no type is named 'none'", "ctfdump", "--contains=none", "gnu")

    def test_json_is_whole_even_if_nothing_is_found(self):
        for option, key in (("--type=none", "types"), ("--contains=none", "members")):
            answer = self.call("ctfdump", "--json", option, "gnu", status=1).stdout
            self.assertEqual(json.loads(answer)[key], [])

    def test_an_enumerator_finds_its_enum_in_every_form(self):
        file = self.compile("e", "enum mood { GLAD } mood;")
        for form in ([], ["--json"], ["-c"]):
            self.assertIn("mood", self.quietly("ctfdump", "--type=GLAD", *form, file))

    def test_a_difference_between_types_of_one_name(self):
        file = self.compile("f", "struct s { float f; } s;")
        self.call("btfconvert", "--btf_encode_detached=f.btf", file)
        said = self.call("ctfdiff", "-t", file, "f.btf", status=1).stdout
        self.assertIn("type float (float) -> float (integer)", said)

    def test_list(self):
        self.assertEqual([row[1] for row in self.rows("--list=size")], ["88", "4", "4", "1"])
        self.assertEqual(self.rows("--list=holes")[0], ["struct shape", "88", "3", "7", "7"])

    def test_layouts(self):
        self.assertRegex(self.ask("--type=shape", "--expand"), r"\t\tint count; +/\* +12 +4 \*/")
        marks = re.findall("cacheline (.*) ---", self.ask("--type=shape", "--cacheline"))
        self.assertEqual(marks, ["1 boundary (64 bytes) was 1 byte ago"])
        (found,) = json.loads(self.ask("--type=struct p*", "--json"))["types"]
        self.assertEqual(
            [(m["name"], m["bit_offset"]) for m in found["members"]], [("x", 0), ("y", 16)]
        )

    def test_headers(self):
        header = self.quietly("ctfdump", "-c", "--type=shape", "dwarf")
        self.assertNotIn("other", header)
        self.compile("user", header + '_Static_assert(sizeof(struct shape) == 88, "");')
        header = self.quietly("ctfdump", "-c", "--preserve-access-index", "btf")
        self.write("bpf.c", header + "int f(struct shape *s) { return s->ref.count; }")
        code = self.call("clang", "-target", "bpf", "-g", "-O2", "-S", "-o-", "bpf.c").stdout
        self.assertIn("FieldReloc", code)

    def test_members(self):
        self.call("ctfconvert", "-o", "a.o", "dwarf")
        self.call("ar", "rc", "lib.a", "a.o")
        self.assertEqual(self.quietly("ctfdump", "--members", "lib.a"), "a.o\n")

    def test_sizes_end_with_a_total(self):
        units = [self.compile(n, f"struct s {{ {n} m; }} v_{n};") for n in ("int", "long")]
        self.call("ld", "-shared", "-o", "both", *units)
        self.quietly("ctfconvert", "both")
        printed = self.quietly("ctfdump", "--sizes", "both")
        *each, total = map(int, re.findall(r"bytes in all += (\d+)", printed))
        self.assertEqual((len(each), sum(each)), (2, total))

    def test_a_question_with_no_file_is_put_to_the_running_kernel(self):
        command = ("ctfdump", "--type=list_head")
        implied = self.call(*command, status=None)
        named = self.call(*command, "/sys/kernel/btf/vmlinux", status=implied.returncode)
        self.assertEqual((implied.stdout, implied.stderr), (named.stdout, named.stderr))
