"""ctfdiff --abi passes nothing that it has not judged."""

from support.gate import GateCase, side
from support.harness import BUILD

MOVED = "struct moved { <int a, b|int b, a>; }; void f(struct moved *p) {}"
ASSEMBLER = '__asm__(".text; .globl bare; .type bare, @function; bare: ret");'


class Account(GateCase):
    def units(self, *sources, flags=()):
        for index, name in enumerate(("old", "new")):
            objects = [
                self.compile(f"unit{number}", side(source, index), "-fPIC", *flags)
                for number, source in enumerate(sources)
            ]
            self.call("gcc", "-shared", "-o", name, *objects)

    def test_every_symbol_and_type_is_counted(self):
        self.pair(
            "struct inner { int n; }; struct handle { struct inner i; }; enum mode { ON };"
            "struct secret { int n; }; void open_it(struct handle *h, enum mode m) {}"
            "void private(struct secret *s) {}" + ASSEMBLER
        )
        self.write("listed", "open_it\nbare\n")
        report = self.judge("--opaque=handle", "--symbols=listed", "old", "new", status=0)
        counts = {"judged": 1, "hidden": 1, "not_judged": 0, "undescribed": 1}
        self.assertEqual(report["symbol_account"], counts)
        self.assertEqual(report["type_account"], {**counts, "hidden": 3, "undescribed": 0})
        self.assertIn("Symbols: 2 judged, 0 hidden", self.quietly("ctfdiff", "--abi", "old", "new"))

    def test_a_rule_that_is_missing_fails_the_gate(self):
        self.pair("enum level { LOW, <|MID,> HIGH }; void f(enum level l) {}")
        self.assertEqual(self.broken("old", "new"), ["level"])
        result = self.call(BUILD / "tests/ctfdiff-broken-rule", "--abi", "old", "new", status=3)
        self.assertRegex(result.stdout, r"enum level\s+no rule judged it")

    def test_what_is_described_but_not_as_c(self):
        self.pair(MOVED, "-g1")
        self.assertEqual(self.unjudged("old", "new"), ["contents", "f"])
        source = """struct shape { virtual int sides(); }; int shape::sides() { return 3; }
            extern "C" int plain(int n) { return n; }"""
        self.library("classes", source, "-nostdlib", cc="g++")
        self.assertIn("_ZN5shape5sidesEv", self.unjudged("classes", "classes"))
        self.write("accepted", "symbol _Z*\n")
        self.assertEqual(self.broken("--suppress=accepted", "classes", "classes"), [])

    def test_a_function_that_has_lost_its_description(self):
        self.library("old", side(MOVED, 0) + "void g(void) {}")
        self.library("new", "void g(void) {}", self.compile("f", side(MOVED, 1), "-g0"), "-Wl,-x")
        self.assertEqual(self.unjudged("old", "new"), ["f"])

    def test_a_c_interface_in_cpp(self):
        self.library("in_c", side(MOVED, 0))
        for cc, *flags in (("g++",), ("clang++", "-fstandalone-debug")):
            for index, name in enumerate(("old", "new")):
                self.library(name, side(f'extern "C" {{ {MOVED} }}', index), *flags, cc=cc)
            self.assertEqual(self.broken("old", "new"), ["moved"])
            self.assertEqual(self.broken("--strict", "in_c", "old"), [])

    def test_a_public_struct_that_the_compiler_left_out(self):
        """For C++, Clang only declares a struct whose members the unit does not use."""
        self.write("include/api.h", side(MOVED, 0))
        self.library("old", 'extern "C" {\n#include "include/api.h"\n}', cc="clang++")
        self.assertEqual(self.unjudged("--headers=include", "old", "old"), ["moved"])

    def test_a_selection_of_nothing_is_an_error(self):
        self.pair("struct s { int n; }; void f(struct s *p) {}")
        self.write("listed", "g\n")
        self.write("other/other.h", "struct unrelated { int n; };\n")
        self.write("empty/x.c", "")
        self.library("user", "void g(void); void h(void) { g(); }")
        for option, message in (
            ("--symbols=listed", "listed: names nothing that old exports"),
            ("--used-by=user", "user: imports nothing that old exports"),
            ("--headers=other", "other: its headers define no type of old"),
            ("--headers=empty", "empty: holds no headers"),
            ("--opaque=t", "--opaque selects nothing"),
        ):
            self.fails(message, "ctfdiff", "--abi", option, "old", "new", status=3)
        self.write("main.c", "int main(void) { return 0; }")
        self.call("gcc", "-g", "-o", "program", "main.c")
        self.assertEqual(self.unjudged("program", "program"), ["contents"])

    def test_each_symbol_has_the_types_of_its_own_unit(self):
        own = "struct config { <int a, b|int b, a>; }; void f(struct config *c) {}"
        other = "struct config { <char|long> c; }; static struct config used;"
        self.units(own, other, other, other)
        (found,) = self.judge("old", "new", status=1)["breaks"]
        self.assertEqual((found["name"], found["symbols"]), ("config", ["f"]))
        self.units(side(own, 0), other, other, other)
        self.assertEqual(self.broken("old", "new"), [])

    def test_a_declared_struct_with_namesakes(self):
        entry = "struct config; void f(struct config *c) {}"
        changed = "struct config { <int a, b|int b, a>; }; static struct config used;"
        self.units(entry, changed)
        self.assertEqual(self.broken("old", "new"), ["config"])
        self.units(entry, changed, "struct config { char c; }; static struct config used;")
        self.assertEqual(self.unjudged("old", "new"), ["config"])
        self.assertEqual(self.broken("old", "old"), [])

    def test_enums_that_only_a_header_offers(self):
        for index, name in enumerate(("old", "new")):
            self.write("include/api.h", side("enum code { FINE, <|BUSY,> FAILED };", index))
            self.library(name, '#include "include/api.h"\nint f(void) { return FAILED; }')
        self.assertEqual(self.broken("old", "new"), [])
        self.quietly("ctfdiff", "--abi", "--headers=include", "--write-baseline=base", "old")
        for old in ("old", "base"):
            self.assertEqual(self.broken("--headers=include", old, "new"), ["code"])

    def test_a_library_that_is_built_from_a_copy_of_its_header(self):
        self.write("include/.hidden/api.h", "struct moved /* public */ { int a, b; };\n")
        (self.dir / "include/loop").symlink_to(".")
        self.pair(MOVED + "struct own { <int|long> n; }; void g(struct own *p) {}")
        self.assertEqual(self.broken("--headers=include", "old", "new"), ["moved"])

    def test_float_abi(self):
        source = "float half(float x) { return x / 2; }"
        for target, soft, hard in (
            ("armv7-linux-gnueabi", "-mfloat-abi=softfp", "-mfloat-abi=hard"),
            ("riscv64-linux-gnu", "-mabi=lp64", "-mabi=lp64d"),
        ):
            flags = [f"--target={target}", "-nostdlib", "-fuse-ld=lld", "-mno-relax"]
            self.library("old", source, *flags, soft, cc="clang")
            self.library("new", source, *flags, hard, cc="clang")
            self.quietly("ctfdiff", "--abi", "--write-baseline=base", "old")
            self.assertEqual(self.broken("base", "new"), ["machine"])
            self.assertEqual(self.broken("base", "old"), [])

    def test_a_growing_struct_may_only_grow(self):
        self.pair(
            "struct a_opts { long size; <|long more;> }; struct b_opts { long size, <n|more, n>; };"
            "struct c_opts { long size; <|long more;> }; struct box { struct c_opts c; int z; };"
            "void f(struct a_opts *a, struct b_opts *b, struct box *c) {}"
        )
        self.write("accepted", "growing struct *_opts\n")
        self.assertEqual(self.broken("old", "new"), ["a_opts", "b_opts", "c_opts"])
        broken = self.broken("--suppress=accepted", "old", "new")
        self.assertIn(broken, (["b_opts", "box"], ["b_opts", "c_opts"]))
