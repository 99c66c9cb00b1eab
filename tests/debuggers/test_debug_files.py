"""ctf2dwarf on programs, libraries and modules."""

import re

from support.debuggers import DebuggerCase

FIRST = """
struct config { int port; };
struct later;
struct all {
    struct config config;
    const volatile char *restrict text;
    unsigned low : 3;
    enum sign { MINUS = -1, PLUS = 1 } sign : 4;
    short grid[2][3];
    union { float f; _Bool b; };
    int (*print)(const char *, ...);
    struct later *later;
    char rest[];
} all = {{80}, 0, 5, MINUS, {{1, 2, 3}, {4, 5, 6}}};
static int count = 1;
int serve(struct config *config) { return count; }
int also_serve(struct config *config) __attribute__((alias("serve")));
"""
SECOND = """
struct config { long long first, second; };
static struct config count = {2, 3};
void *trace(void) { return &count; }
"""
THREAD_LOCAL = "__thread long long mine = 4;"
TARGETS = ["x86_64", "i386", "aarch64", "armv7", "powerpc", "powerpc64le", "aarch64_be", "riscv64"]


class DebugFiles(DebuggerCase):
    def link(self, target, extra, *flags):
        options = [f"--target={target}-linux-gnu", "-fPIC", *["-mno-relax"] * ("riscv" in target)]
        first = self.compile("first", FIRST + extra, *options, cc="clang")
        second = self.compile("second", SECOND, *options, cc="clang")
        self.call(
            "ld.lld", "--build-id", "-z", "max-page-size=4096", *flags, first, second, "-oreal"
        )

    def addresses(self, file):
        """Of each definition, as LLVM reads them once it has applied any relocations."""
        found = {}
        for entry in self.call("llvm-dwarfdump", file).stdout.split("\n\n"):
            name = re.search(r'DW_AT_name\s+\("(serve|trace|all)"', entry)
            place = re.search(r"(?:low_pc\s+\(|DW_OP_addr )0x(\w+)", entry)
            if name and place:
                found[name[1]] = int(place[1], 16)
        return found

    def test_each_target_and_the_way_back(self):
        for target in TARGETS:
            for extra, flag in ((THREAD_LOCAL, "-shared"), ("", "-r")):
                with self.subTest(target=target, flag=flag):
                    self.link(target, extra, flag)
                    self.quietly("ctfconvert", "--strip-debug", "-o", "typed", "real")
                    self.quietly("ctf2dwarf", "-o", "out", "typed")
                    self.verify("out")
                    self.quietly("ctfconvert", "--raw", "-o", "back", "out")
                    self.quietly("ctfdiff", "typed", "back")
                    symbols = {each.name: each.value for each in self.elf("real").symbols()}
                    found = self.addresses("out")
                    self.assertEqual(found["serve"], symbols["serve"])
                    self.assertEqual(found["trace"], symbols["trace"])

    def test_each_format(self):
        self.link("x86_64", "", "-shared")
        for form in ("gnu", "freebsd", "netbsd", "illumos", "btf"):
            self.call("ctfconvert", f"--format={form}", "--strip-debug", "-o", form, "real")
            self.quietly("ctf2dwarf", "--debug-dir=debug", form)
            asked = ["all.grid", "all.low", "all.sign", "all.config", "serve"]
            self.assertEqual(self.values(asked, form), self.values(asked, "real"), form)

    def test_a_conflicting_unit_has_its_own_types_and_statics(self):
        self.link("x86_64", "", "-shared")
        self.quietly("ctfconvert", "--strip-debug", "real")
        self.quietly("ctf2dwarf", "--debug-dir=debug", "real")
        found = self.values(["'second.c'::count", "'first.c'::count", "all.config"], "real")
        self.assertEqual(found, ["{first = 2, second = 3}", "1", "{port = 80}"])

    def test_statics_of_one_name(self):
        source = "static {0} count = {1}; static int get_{1}(void) {{ return count; }}"
        objects = [
            self.compile("undescribed", source.format("float", 1), "-g0"),
            *(self.compile(f"s{n}", source.format("int", n)) for n in (2, 3)),
        ]
        self.call("ld", "-shared", "--build-id", "-o", "x", *objects)
        self.quietly("ctfconvert", "--strip-debug", "x")
        self.quietly("ctf2dwarf", "--debug-dir=debug", "x")
        asked = ["'s3.c'::count", "'s2.c'::count", "get_3::count"]
        self.assertEqual(self.values(asked, "x"), ["3", "2", "3"])
        (made,) = self.dir.glob("debug/.build-id/*/*")
        self.assertEqual(self.quietly("llvm-dwarfdump", made).count('"count"'), 2)

    def test_a_static_whose_file_is_unknown_gets_no_type(self):
        self.link("x86_64", "", "-shared")
        self.quietly("ctfconvert", "real")
        self.call("strip", "--strip-debug", "real")
        self.quietly("ctf2dwarf", "-o", "out", "real")
        self.assertNotIn('"count"', self.quietly("llvm-dwarfdump", "out"))

    def test_an_indirect_function_and_old_versions(self):
        source = """static long twice(long n) { return 2 * n; }
            static long (*choose(void))(long) { return twice; }
            long fast(long) __attribute__((ifunc("choose")));
            int one(int n) { return n; } __asm__(".symver one, scale@V1");
            long two(long n) { return n; } __asm__(".symver two, scale@@V2");"""
        self.write("map", "V1 { global: fast; scale; local: *; }; V2 { global: scale; } V1;")
        self.call("gcc", "-shared", "-Wl,--version-script=map", "-ox", self.compile("x", source))
        self.quietly("ctfconvert", "x")
        self.call("strip", "x")
        self.quietly("ctf2dwarf", "--debug-dir=debug", "x")
        self.assertIn("long (long)", self.gdb(["ptype scale"], "x"))
        self.quietly("ctfconvert", "--debug-dir=debug", "-o", "back", "x")
        self.quietly("ctfdiff", "--abi", "--strict", "x", "back")
        self.assertIn("long int fast(long int);", self.quietly("ctfdump", "--symbol=fast", "back"))

    def test_a_compressed_module_on_its_base(self):
        base = self.compile("base", "struct task { int pid; } init; struct unused { int n; } u;")
        module = self.compile(
            "m", "struct task { int pid; }; int run(struct task *t) { return 0; }"
        )
        self.call("btfconvert", "-J", base)
        self.call("btfconvert", "-J", f"--btf_base={base}", module)
        self.call("xz", module)
        self.fails("name that file with -p", "ctf2dwarf", "-o", "out", "m.o.xz")
        self.quietly("ctf2dwarf", "-p", base, "-o", "out", "m.o.xz")
        dump = self.quietly("llvm-dwarfdump", "out")
        self.assertEqual(re.findall(r'name\s+\("(pid|unused|run|t)"', dump), ["pid", "run", "t"])
        self.assertIn("int run(", self.quietly("ctfdump", "-p", base, "--symbol=r*", "m.o.xz"))

    def test_nothing_is_lost_or_opened_up(self):
        self.link("x86_64", "", "-shared")
        self.quietly("ctfconvert", "real")
        (self.dir / "real").chmod(0o700)
        self.quietly("ctf2dwarf", "--debug-dir=debug", "real")
        self.quietly("ctf2dwarf", "--debug-dir=debug", "real")
        (made,) = self.dir.glob("debug/.build-id/*/*.debug")
        self.assertEqual(made.stat().st_mode & 0o777, 0o600)
        self.call("objcopy", "--only-keep-debug", "real", made)
        before = self.read(made), self.read("real")
        self.fails("real DWARF, so it is kept", "ctf2dwarf", "--debug-dir=debug", "real", status=0)
        self.fails("real DWARF, so it is kept", "ctf2dwarf", "-o", made, "real")
        self.fails("real: is an input", "ctf2dwarf", "-o", "real", "real")
        self.fails("first.o: is an ELF file", "ctf2dwarf", "-o", "first.o", "real")
        self.assertEqual((self.read(made), self.read("real")), before)

    def test_what_it_cannot_do(self):
        self.compile("a", "int a;")
        self.fails("a.o: File does not contain CTF", "ctf2dwarf", "-o", "out", "a.o")
        self.quietly("ctfconvert", "a.o")
        self.call("ar", "rc", "a.a", "a.o")
        self.fails("a.o: has no build id", "ctf2dwarf", "--debug-dir=debug", "a.o")
        self.fails("a.a: is a static library", "ctf2dwarf", "-o", "out", "a.a")
        for words in (
            "a.o",
            "-o out",
            "-o out a.o a.o",
            "-ox --slide=1 a.o",
            "-ox --build-id=f a.o",
        ):
            self.call("ctf2dwarf", *words.split(), status=2)
