"""Random declarations against the compiler's own sizeof and offsetof, on every kind of DWARF."""

import itertools

from support import harness, sun
from support.declarations import Declarations, layout_of

# The pointer size and byte order of each.
TARGETS = {
    "x86_64": (8, "<"),
    "i386": (4, "<"),
    "arm": (4, "<"),
    "armeb": (4, ">"),
    "aarch64": (8, "<"),
    "riscv32": (4, "<"),
    "riscv64": (8, "<"),
    "s390x": (8, ">"),
    "powerpc": (4, ">"),
    "powerpc64": (8, ">"),
    "powerpc64le": (8, "<"),
    "mips": (4, ">"),
    "mipsel": (4, "<"),
    "mips64": (8, ">"),
    "mips64el": (8, "<"),
    "sparcv9": (8, ">"),
}
CODE = """
__thread long slot; static short level[2];
static __attribute__((noinline, used)) int step(struct later *at, long by) { return level[by]++; }
double entry(const char *format, ...) { return slot++; }
"""


class Layouts(harness.Case):
    def check(self, seed, cc, machine, flags):
        declarations = Declarations(seed, 30, full_width=cc == "gcc")
        self.compile("probe", declarations.probe(), "-g0", *machine, cc=cc)
        expected = declarations.layouts(self.elf("probe.o"))
        self.compile("a", f"{declarations.source} struct later; {CODE}", *machine, *flags, cc=cc)
        found = self.convert("a.o").parent
        self.assert_symbols(
            found,
            slot="long int",
            level="[2] short int",
            step="(* struct later, long int) int",
            entry="(* const char, ...) double",
        )
        self.assert_layouts(found, expected)
        return expected

    def assert_layouts(self, found, expected):
        self.assertEqual({name: layout_of(found.type(name)) for name in expected}, expected)

    def test_compilers_versions_and_optimisation(self):
        matrix = itertools.product(("gcc", "clang"), (2, 3, 4, 5), (0, 1, 2, 3))
        for seed, (cc, version, level) in enumerate(matrix):
            flags = [f"-gdwarf-{version}", f"-O{level}"]
            flags += ["-gdwarf64"] * (version > 2 and level == 1)
            flags += ["-gstrict-dwarf", "-ffunction-sections"] * (level == 2)
            with self.subTest(cc=cc, flags=flags):
                self.check(seed, cc, ["-m32"] * (level == 3), flags)

    def test_targets(self):
        for seed, (target, version) in enumerate(itertools.product(TARGETS, (2, 5)), 100):
            with self.subTest(target=target, version=version):
                machine = [f"--target={target}-linux-gnu", "-fintegrated-as"]
                flags = [f"-gdwarf-{version}", f"-O{version // 2}"]
                expected = self.check(seed, "clang", machine, flags)
                pointer_size, order = TARGETS[target]
                self.assertEqual(self.section("out")[:2], b"\xf2\xdf"[:: 1 if order == "<" else -1])

                self.quietly("ctfconvert", "--raw", "-o", "raw", "a.o")
                self.assertEqual(self.open("raw").parent.variable("v0").size, pointer_size)

                self.quietly("ctfconvert", "--format=illumos", "a.o")
                found = sun.Dict(self.read("a.o"))
                self.assertEqual(found.order, order)
                self.assert_layouts(found, expected)

    def test_full_width_bit_fields_that_clang_misplaces(self):
        source = "struct __attribute__((packed)) s { int a:3, b:32; char c:8, d; } s;"
        self.compile("a", source, cc="clang")
        # Later releases describe all three as the bit-fields that they are.
        is_misplaced = self.quietly("readelf", "-wi", "a.o").count("DW_AT_bit_size") < 3
        found = self.convert("a.o", warning="misplaces b in struct s" if is_misplaced else "^$")
        expected = {"": (7, 0), "a": (0, 3), "b": (3, 32), "c": (35, 8), "d": (48, 0)}
        self.assert_layouts(found.parent, {"struct s": expected})

    def test_an_unknown_relocation_is_not_guessed_at(self):
        self.compile("a", "int x;")
        content = bytearray(self.read("a.o"))
        content[self.elf("a.o").sections[".rela.debug_info"].offset + 8] = 200
        self.write("a.o", content)
        self.fails("a.o: .debug_info: relocation type 200 .* not supported", "ctfconvert", "a.o")
