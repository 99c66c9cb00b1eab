"""--format=btf, as bpftool and libbpf read it."""

from support import bpftool, harness

RECORD = (harness.ROOT / "tests/kernel/guest/user.c").read_text()
MAIN = "int main(void) { return 0; }"
TAGS = """
#define TYPE(text) __attribute__((btf_type_tag(text)))
#define DECL(text) __attribute__((btf_decl_tag(text)))
struct s { int :3; int a DECL("on a"); const int TYPE("one") TYPE("two") *p; } DECL("whole") s;
typedef int number DECL("alias");
number n DECL("variable");
DECL("function") int f(int a, long b DECL("parameter")) { return a + b; }
"""


class Output(harness.Case):
    def btf(self, file, *options, warning="^$"):
        """Both DWARF readers must give the same bytes."""
        for reader, output in (("libdwarf", "reference"), ("auto", "out")):
            command = ["ctfconvert", "--format=btf", f"--dwarf-reader={reader}", *options]
            self.assertRegex(self.call(*command, "-o", output, file).stderr, warning)
        self.assertTrue(self.read("out") == self.read("reference"), "the readers disagree")
        return bpftool.Btf(self.dir / "out")

    def functions(self, found):
        return {each["name"] for each in found.of_kind("FUNC")}

    def test_every_kind_of_member_in_either_byte_order(self):
        for cc, flags in (("gcc", []), ("clang", []), ("clang", ["--target=s390x-linux-gnu"])):
            found = self.btf(self.compile("a", RECORD, *flags, cc=cc))
            members = found.type("struct user_record").members
            self.assertEqual(
                [(name, offset, repr(held)) for name, offset, held in members[:7]],
                [
                    ("letter", 0, "signed char"),
                    ("flag", 8, "_Bool:1"),
                    ("sign", 9, "enum negative:2"),
                    ("bits", 11, "counter:40"),
                    ("wide", 64, "enum wide"),
                    ("narrow", 128, "enum narrow"),
                    ("real", 192, "double"),
                ],
            )
            self.assertEqual(
                [repr(each.type) for each in members[8:]],
                ["[2] [3] int", "union", "* (* const char, ...) int"]
                + ["* struct user_record", "[0] char"],
            )
            self.assertEqual(members[6].type.kind, "float")
            self.assertEqual(
                [m.type.resolved().ref.tag for m in members[9].type.members], ["struct", "union"]
            )
            self.assertEqual(found.parameter_names("user_function"), ["record", "unused", ""])
            self.assertEqual(bpftool.records_that_libbpf_merges(self.dir / "out"), 0)

    def test_the_header_from_bpftool_has_the_same_layout(self):
        self.btf(self.compile("a", RECORD))
        self.write("types.h", bpftool.header(self.dir / "out"))
        probe = """long sizes[] = {sizeof(struct user_record),
            __builtin_offsetof(struct user_record, next)};"""
        self.compile("source", RECORD + probe, cc="clang")
        self.compile("header", f'#include "types.h"\n{probe}', cc="clang")
        self.assertEqual(self.section("header.o", ".data"), self.section("source.o", ".data"))

    def test_enumerators_keep_their_width_and_sign(self):
        source = """enum a { A = -1, B = 0xffffffff } a; enum b { C = 0xffffffff } b;
            enum c { D = -2 } c; enum d { E = -1ULL } d; enum later *l;"""
        found = self.btf(self.compile("a", source), "--strict")
        kinds = {
            each["name"]: (each["kind"], each["encoding"])
            for each in found.of_kind("ENUM", "ENUM64")
        }
        self.assertEqual(
            [kinds[name] for name in "abcd"],
            [
                ("ENUM64", "SIGNED"),
                ("ENUM", "UNSIGNED"),
                ("ENUM", "SIGNED"),
                ("ENUM64", "UNSIGNED"),
            ],
        )
        values = [value for name in "abcd" for _, value in found.type(f"enum {name}").enumerators]
        self.assertEqual(values, [-1, 2**32 - 1, 2**32 - 1, -2, 2**64 - 1])
        self.assertEqual(found.type("enum later").enumerators, [])

    def test_linkage_and_data_sections(self):
        source = """long first = 1; static short second = 2;
            extern long twin __attribute__((alias("first")));
            const char text[3] = "ab"; __thread int local = 1; struct {} empty;
            static int inner(void) { return second; } int outer(void) { return inner(); }"""
        self.compile("a", source + MAIN, "-fno-toplevel-reorder")
        found = self.btf("a.o")
        linkages = {each["name"]: each["linkage"] for each in found.of_kind("FUNC", "VAR")}
        self.assertEqual(
            {n for n, each in linkages.items() if each == "static"}, {"second", "inner"}
        )
        self.assertLessEqual({"twin", "empty", "outer"}, set(linkages))
        expected = {".data": [("first", 0, 8), ("second", 8, 2)], ".rodata": [("text", 0, 3)]}
        self.assertEqual(found.sections, {**expected, ".tdata": [("local", 0, 4)]})
        self.call("gcc", "-o", "prog", "a.o")
        start = self.elf("prog").sections[".data"].address
        (first,) = (each for each in self.elf("prog").symbols() if each.name == "first")
        sections = self.btf("prog").sections
        self.assertEqual(sections[".data"][0][1:], (first.value - start, 8))
        self.assertEqual(sections[".tdata"], [("local", 0, 4)])

    def test_tags_are_those_that_clang_itself_writes(self):
        self.compile("a", TAGS.replace("int :3;", ""), "--target=bpf", "-O2", cc="clang")
        theirs, ours = bpftool.Btf(self.dir / "a.o"), self.btf("a.o", "--raw")
        self.assertEqual(ours.declaration_tags, theirs.declaration_tags)
        self.assertEqual(len(ours.declaration_tags), 6)
        for found in (theirs, ours):
            outer = found.type("struct s").member("p").type.ref
            self.assertEqual(
                (outer.name, outer.ref.name, repr(outer.ref.ref)), ("two", "one", "const int")
            )
        self.assertIn(
            ("on a", "s", 0), self.btf(self.compile("b", TAGS, cc="clang")).declaration_tags
        )

    def test_tags_survive_a_merge_and_are_reported_when_they_cannot(self):
        self.compile("a", TAGS, cc="clang")
        tags = self.btf("a.o").declaration_tags
        self.quietly("ctfmerge", "--raw", "-o", "merged", "out")
        self.assertEqual(bpftool.Btf(self.dir / "merged").declaration_tags, tags)
        said = self.call("ctfmerge", "-v", "--format=gnu", "--raw", "-o", "ctf", "out").stderr
        self.assertIn("the tag 'one' is left out", said)
        found = self.sound("ctf").parent
        self.assertEqual(repr(found.type("struct s").member("p").type), "* const int")
        self.assertEqual(repr(found.variable("f")), "(int, long int) int")

    def test_types_in_functions_and_without_names_are_kept(self):
        source = """struct s { long outer; } g;
            int f(void) { struct s { char inner; } l = {0};
                { enum { DEEP = 7 } e = DEEP; return e; } }"""
        found = self.btf(self.compile("a", source))
        structs = [each.members[0].name for each in found.types if each.key == "struct s"]
        self.assertEqual(structs, ["outer", "inner"])
        self.assertIn([("DEEP", 7)], [each.enumerators for each in found.types])

    def test_the_definition_that_most_units_mean_comes_first(self):
        citers = "".join(f"struct user{n} {{ struct s *p; }} u{n};" for n in range(9))
        self.compile("a", "struct s { char rare; } a;" + citers + MAIN)
        objects = [self.compile(name, f"struct s {{ long common; }} {name};") for name in "bc"]
        self.call("gcc", "-o", "prog", "a.o", *objects)
        found = self.btf("prog")
        self.assertEqual(found.type("struct s").members[0].name, "common")
        self.assertEqual(found.symbols["u0"].members[0].type.ref.members[0].name, "rare")

    def test_what_the_verifier_would_refuse(self):
        source = """struct __attribute__((packed)) p { char c; float askew; } p;
            struct big { char fill[1 << 21]; int low : 3; } *big; struct odd { int a$b; } odd;
            enum wide { W = 1L << 40 }; struct w { enum wide bits : 41; } w;
            double _Complex z; _Float16 half; int no$name;"""
        found = self.btf(self.compile("a", source), "-v", warning="4 types approximated, 1 symbol")
        self.assertEqual(repr(found.type("struct p").members[1].type), "[4] unsigned char")
        low = found.type("struct big").member("low")
        self.assertEqual((low.offset, low.type.kind, low.type.bits), (1 << 24, "integer", 3))
        self.assertEqual(found.type("struct odd").members[0].name, "a_b")
        self.assertEqual(repr(found.type("struct w").members[0].type), "long long unsigned int:41")
        self.assertEqual(
            (repr(found.symbols["z"]), found.symbols["half"].kind), ("[16] unsigned char", "float")
        )

    def test_statics_of_one_name_are_listed_once_if_they_agree(self):
        use = "void *use_%s[] = {same, other};"
        self.compile(
            "a", "static int same(long a) {} static int other(int a) {}" + use % "a" + MAIN
        )
        self.compile(
            "b", "typedef long t; static int same(t b) {} static int other(char *p) {}" + use % "b"
        )
        self.call("gcc", "-o", "prog", "a.o", "b.o")
        found = self.btf("prog", warning="'other' names functions of different types")
        self.assertEqual(sorted(each["name"] for each in found.of_kind("FUNC")), ["main", "same"])

    def test_a_function_that_shares_its_name_with_unknown_code_is_withheld(self):
        self.compile("a", "static int f(int a) {} void *a = f;" + MAIN)
        self.compile("b", "static void f(char *p) {} void *b = f;", "-g0")
        self.call("gcc", "-o", "prog", "a.o", "b.o")
        self.assertEqual(self.functions(self.btf("prog", warning="of unknown type")), {"main"})

    def test_a_function_whose_arguments_arrive_elsewhere_is_withheld(self):
        source = """void sink(long); struct __attribute__((packed)) askew { char c; long l; };
            struct pair { long a, b; }; struct large { long a[4]; };
            void plain(long a, long unused, long c) { sink(a); sink(c); }
            void in_pair(struct pair p, long c) { sink(p.b); sink(c); }
            struct large returned(long a) { sink(a); return (struct large){{a}}; }
            __attribute__((ms_abi)) void foreign(long a, long b) { sink(a); sink(b); }
            void on_stack(struct askew s) { sink(s.l); }
            static __attribute__((noinline)) void shifted(long a, long unused, long c)
                { sink(a); sink(c); }
            void caller(long a, long c) { shifted(a, 0, c); shifted(c, 1, a); }"""
        for cc in ("gcc", "clang"):
            for flags in (["-gdwarf-4"], ["-gdwarf-5"], ["-gsplit-dwarf", "-gdwarf-5"]):
                self.compile("a", source, "-O2", *flags, cc=cc)
                found = self.btf("a.o", warning="prototypes withheld")
                self.assertEqual(
                    self.functions(found), {"plain", "in_pair", "returned", "caller"}, (cc, flags)
                )

    def test_objects_merge_into_what_one_step_gives(self):
        objects = [
            self.compile("a", RECORD),
            self.compile("b", "struct b { int x; } b = {1};" + MAIN),
        ]
        self.call("gcc", "-o", "prog", *objects)
        whole = self.btf("prog")
        self.quietly("ctfconvert", "--format=btf", *objects)
        self.quietly("ctfmerge", "-o", "prog", *objects)
        merged = bpftool.Btf(self.dir / "prog")
        self.assertEqual(sorted(map(repr, merged.types)), sorted(map(repr, whole.types)))
        self.assertEqual(
            (merged.sections, self.functions(merged)), (whole.sections, self.functions(whole))
        )
        self.assertEqual(merged.parameter_names("user_function"), ["record", "unused", ""])
