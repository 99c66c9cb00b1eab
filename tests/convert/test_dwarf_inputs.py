"""Wherever and however the DWARF is stored, the CTF is that of a plain build."""

import shutil

from support import harness

HEADER = """
typedef unsigned long length;
enum side { LEFT = -1, RIGHT = 1 };
struct node { struct node *next[2]; enum side side:2; length depth; union { int i; float f; }; };
struct tree { struct node *root; int (*visit)(const struct node *, ...); double weights[2][3]; };
#define KEEP __attribute__((used, noinline))
"""
UNITS = {
    "a": "KEEP struct tree tree; KEEP static short count; int walk(struct tree *, length);"
    "int main(int argc, char **argv) { return walk(&tree, argc) + count++; }",
    "b": "KEEP struct node spare; KEEP static long total[2];"
    "KEEP int walk(struct tree *t, length by) { return total[by]++ + !!t->root; }",
}
SYMBOLS = {
    "tree": "struct tree",
    "spare": "struct node",
    "count": "short int",
    "total": "[2] long int",
    "walk": "(* struct tree, length) int",
    "main": "(int, * * char) int",
}


class Inputs(harness.Case):
    def build(self, cc, *flags, link=()):
        for name, source in UNITS.items():
            self.compile(name, HEADER + source, *flags, cc=cc)
        self.call(cc, "-g", *flags, *link, "-o", "prog", "a.o", "b.o")

    def setUp(self):
        super().setUp()
        self.build("gcc")
        self.quietly("ctfconvert", "-o", "plain", "prog")

    def assert_plain(self, file="prog", *options):
        found = self.convert(file, *options)
        self.assertEqual(found.children, {})
        self.assertEqual({name: repr(found.parent.variable(name)) for name in SYMBOLS}, SYMBOLS)
        self.quietly("ctfdiff", "-T", "struct tree", "plain", "out")

    def assert_objects_are_plain(self):
        for name in ("a.o", "b.o"):
            self.convert(name)
            shutil.copy(self.dir / "out", self.dir / f"ctf-{name}")
        self.quietly("ctfmerge", "-o", "prog", "ctf-a.o", "ctf-b.o")
        self.quietly("ctfdiff", "-fo", "plain", "prog")

    def test_static_and_position_dependent_programs(self):
        for link in ("-static", "-static-pie", "-no-pie", "-shared"):
            self.build("gcc", "-fPIC", link=[link])
            self.assert_plain()

    def test_lto(self):
        for cc, *flags in (
            ("gcc", "-flto", "-gdwarf-4"),
            ("gcc", "-flto", "-flto-partition=max"),
            ("clang", "-flto", "-fuse-ld=lld"),
            ("clang", "-flto=thin", "-fuse-ld=lld"),
        ):
            with self.subTest(cc=cc, flags=flags):
                self.build(cc, "-O2", *flags)
                found = self.convert("prog").parent
                typed = {name.split(".")[0]: repr(of) for name, of in found.variables.items()}
                self.assertEqual(typed, SYMBOLS)
                before = self.read("a.o")
                self.assertIn("run ctfconvert on the linked", self.call("ctfconvert", "a.o").stderr)
                self.assertEqual(self.read("a.o"), before)

    def test_type_units(self):
        for version in (4, 5):
            self.build("gcc", f"-gdwarf-{version}", "-fdebug-types-section")
            self.assert_plain()
            self.assert_objects_are_plain()

    def test_split_dwarf_and_packages(self):
        for cc, packer, *flags in (
            ("gcc", "dwp", "-gdwarf-4"),
            ("gcc", "dwp", "-gdwarf-4", "-fdebug-types-section"),
            ("gcc", "", "-gdwarf-5", "-O2"),
            ("gcc", "", "-gdwarf-5", "-fdebug-types-section"),
            ("clang", "llvm-dwp", "-gdwarf-4", "-O2"),
            ("clang", "llvm-dwp", "-gdwarf-5"),
        ):
            with self.subTest(cc=cc, flags=flags):
                (self.dir / "prog.dwp").unlink(missing_ok=True)
                self.build(cc, "-gsplit-dwarf", *flags)
                self.assert_plain()
                self.assert_objects_are_plain()
                if packer:
                    self.call(packer, "-o", "prog.dwp", "a.dwo", "b.dwo")
                    self.call("rm", "a.dwo", "b.dwo")
                    self.assert_plain()

    def test_a_gnu_package_of_64_bit_dwarf(self):
        """The packer spoils the string offsets, which the direct reader mends."""
        self.build("clang", "-gsplit-dwarf", "-gdwarf-4", "-gdwarf64")
        self.quietly("ctfconvert", "-o", "unpacked", "prog")
        self.call("dwp", "-o", "prog.dwp", "a.dwo", "b.dwo")
        self.call("rm", "a.dwo", "b.dwo")
        self.quietly("ctfconvert", "prog")
        self.assert_symbols(self.sound("prog").parent, **SYMBOLS)
        self.assertEqual(self.section("prog"), self.section("unpacked"))

    def test_a_split_file_of_another_compilation(self):
        self.build("gcc", "-gsplit-dwarf")
        self.compile("a", "long other;", "-gsplit-dwarf")
        self.fails("prog: .*a.dwo: does not match", "ctfconvert", "prog")

    def test_dwz(self):
        for flags, options in (("-gdwarf-4", []), ("-gdwarf-5", ["--dwarf-5"])):
            self.build("gcc", flags)
            self.call("cp", "prog", "twin")
            self.call("dwz", "-o", "alone", "prog")
            self.assert_plain("alone")
            self.call("dwz", *options, "-m", "shared.debug", "prog", "twin")
            self.assert_plain()
            self.call("cp", "plain", "shared.debug")
            self.fails("supplementary.*shared.debug: does not match", "ctfconvert", "prog")
            self.call("rm", "shared.debug")
            self.fails("supplementary.*shared.debug: No such file", "ctfconvert", "prog")

    def test_dwz_in_a_package_that_is_unpacked_elsewhere(self):
        self.build("gcc", link=["-Wl,--build-id=0x12345678"])
        self.call("cp", "prog", "twin")
        self.call("dwz", "-m", "shared", "-M", "/usr/lib/debug/.dwz/example.debug", "prog", "twin")
        for root in ("root", "unpacked/usr/lib/debug"):
            self.write(f"{root}/.dwz/example.debug", self.read("shared"))
            self.write(f"{root}/.build-id/12/345678.debug", self.read("prog"))
        self.call("strip", "-g", "prog")
        self.assert_plain("prog", "--debug-dir=root")
        self.assert_plain("prog", "--debug-file=unpacked/usr/lib/debug/.build-id/12/345678.debug")

    def test_compressed_sections(self):
        for method in ("zlib", "zlib-gnu", "zstd"):
            self.build("gcc", "-fno-eliminate-unused-debug-types", "-include", "stdio.h")
            for file in ("prog", "a.o", "b.o"):
                self.call("objcopy", f"--compress-debug-sections={method}", file)
                info = self.elf(file).sections.get(".debug_info")
                self.assertTrue(info.flags & 0x800 if info else method == "zlib-gnu")
            self.assert_plain()
            self.assert_objects_are_plain()

    def separate(self, debug_file):
        (self.dir / debug_file).parent.mkdir(parents=True, exist_ok=True)
        self.call("objcopy", "--only-keep-debug", "prog", debug_file)
        self.call("strip", "prog")

    def test_a_debug_file_that_is_named(self):
        self.separate("elsewhere")
        self.assert_plain("prog", "--debug-file=elsewhere")
        self.assertEqual(self.section("out"), self.section("plain"))
        self.fails("prog: no usable.*absent: No such", "ctfconvert", "--debug-file=absent", "prog")
        self.build("gcc", "-O1")
        self.fails("elsewhere: does not match", "ctfconvert", "--debug-file=elsewhere", "prog")

    def test_a_named_debug_file_with_no_id_to_check(self):
        self.build("gcc", link=["-Wl,--build-id=none"])
        self.separate("elsewhere")
        self.assert_plain("prog", "--debug-file=elsewhere")
        self.build("gcc", "-O1", link=["-Wl,--build-id=none"])
        self.fails("elsewhere: .*sections differ", "ctfconvert", "--debug-file=elsewhere", "prog")

    def test_a_debug_file_by_build_id(self):
        self.build("gcc", link=["-Wl,--build-id=0x12345678"])
        self.separate("root/.build-id/12/345678.debug")
        self.assert_plain("prog", "--debug-dir=root")
        self.fails("tried /usr/lib/debug/.build-id/12/345678.debug", "ctfconvert", "prog")

    def test_a_debug_file_in_the_cache_of_debuginfod(self):
        self.build("gcc", link=["-Wl,--build-id=0x12345678"])
        self.separate("debug")
        unset = {"DEBUGINFOD_CACHE_PATH": "", "XDG_CACHE_HOME": "", "HOME": "nowhere"}
        for variable, value, cache in (
            ("DEBUGINFOD_CACHE_PATH", "given", "given"),
            ("XDG_CACHE_HOME", "caches", "caches/debuginfod_client"),
            ("HOME", "new", "new/.cache/debuginfod_client"),
            ("HOME", "old", "old/.debuginfod_client_cache"),
        ):
            command, env = ["ctfconvert", "-o", "out", "prog"], {**unset, variable: value}
            # A client leaves an empty file for what no server had.
            self.write(f"{cache}/12345678/debuginfo", "")
            self.assertIn(f"{cache}/12345678", self.call(*command, status=1, env=env).stderr)
            self.write(f"{cache}/12345678/debuginfo", self.read("debug"))
            self.call(*command, env=env)
            self.assert_symbols(self.sound("out").parent, tree="struct tree")

    def test_a_debug_file_by_link(self):
        self.build("gcc", link=["-Wl,--build-id=none"])
        self.separate(".debug/prog.dbg")
        self.call("objcopy", "--add-gnu-debuglink=.debug/prog.dbg", "prog")
        self.assert_plain()
        self.write(".debug/prog.dbg", self.read(".debug/prog.dbg") + b"\0")
        self.fails("prog.dbg: No such file.*prog.dbg: .*checksum differs", "ctfconvert", "prog")

    def test_more_sections_than_the_elf_header_can_count(self):
        filler = "".join(f'.section .f{n},\\"a\\"\\n.byte 1\\n' for n in range(66000))
        last = '__attribute__((section(".last"))) long last = 1;'
        source = f'{HEADER} {UNITS["b"]} __asm__("{filler}.text"); {last}'
        self.compile("many", source, "-fno-toplevel-reorder")
        for options in ([], ["--strip-debug"]):
            found = self.convert("many.o", *options).parent
            self.assert_symbols(found, last="long int", spare="struct node")
            self.assertGreater(len(self.elf("out").table), 66000)

    def test_gcc_and_clang_share_their_types(self):
        scalars = """struct all { long a; unsigned long b; short c; unsigned short d; long long e;
            unsigned long long f; _Bool g; unsigned __int128 h; float _Complex i; signed char j;
            const volatile int k[2][2]; long double _Complex l; __float128 m;
            unsigned long n:3; }"""
        self.compile("a", f"{HEADER} {scalars} one; {UNITS['a']}", cc="gcc")
        self.compile("b", f"{HEADER} {scalars} two; {UNITS['b']}", cc="clang")
        self.call("gcc", "-o", "prog", "a.o", "b.o")
        self.assert_plain()
        found = self.open("out").parent
        self.assertIs(found.symbol("one"), found.symbol("two"))

    def test_other_languages_are_passed_over_and_counted(self):
        self.write(
            "c.cc", "struct tree { virtual ~tree(); }; int &ref(tree &t, int &i) { return i; }"
        )
        self.write("d.s", '.text\n.globl bare\nbare: ret\n.section .note.GNU-stack,""\n')
        self.write("e.c", "")
        self.call("clang", "-g", "-c", "c.cc", "d.s", "e.c")
        self.call("gcc", "-o", "prog", "a.o", "b.o", "c.o", "d.o", "e.o")
        self.assert_plain()
        self.assertIn("2 read, 2 skipped as not C", self.quietly("ctfconvert", "--stats", "prog"))
        for name in ("c.o", "d.o"):
            before = self.read(name)
            self.quietly("ctfconvert", name)
            self.assertEqual(self.read(name), before)

    def test_c_without_types_is_never_a_silent_success(self):
        self.compile("a", "int x; int f(int y) { return y; }", "-g0")
        self.fails("a.o: .*no DWARF; compile with -g", "ctfconvert", "a.o")
        self.quietly("ctfconvert", "-m", "a.o")
        self.write("list", "# sources without DWARF\r\nsrc/a.c\r\n")
        self.quietly("ctfconvert", "-M", "list", "a.o")
        for cc in ("gcc", "clang"):
            self.compile("a", "int x; int f(int y) { return y; }", "-g1", cc=cc)
            self.fails("compile with -g", "ctfconvert", "--strict", "a.o")
        for flags in (["-ggdb1"], ["-g1", "-gno-record-gcc-switches"]):
            self.compile("a", "int f(int y) { return y; }", "-g0", *flags)
            self.fails("compile with -g", "ctfconvert", "--strict", "a.o")

    def test_c_without_dwarf_beside_assembler_with_it(self):
        self.compile("a", "int f(void) { return 1; }", "-g0", "-Wa,-g")
        self.fails("none of its DWARF is of C", "ctfconvert", "--strict", "a.o")

    def test_lto_with_split_dwarf(self):
        self.write("a.c", "struct s { int a; } v; int main(void) { return v.a; }")
        self.call("gcc", "-g", "-flto", "-gsplit-dwarf", "-o", "prog", "a.c")
        found = self.convert("prog", warning="drop -gsplit-dwarf")
        self.assert_symbols(found.parent, v="struct s", main="() int")

    def test_lto_with_a_supplementary_file(self):
        for name, kind in (("a", "int"), ("b", "long")):
            wide = "".join(f"{kind} member{n};" for n in range(40))
            self.write(f"{name}.c", f"struct s {{ {wide} }} {name}; void use_{name}(void) {{}}")
        self.call("gcc", "-g", "-flto", "-shared", "-o", "prog", "a.c", "b.c")
        self.quietly("ctfconvert", "-o", "plain", "prog")
        self.call("dwz", "-m", "common", "prog", self.write("twin", self.read("prog")))
        self.convert("prog")
        self.assertEqual(self.section("out"), self.section("plain"))
