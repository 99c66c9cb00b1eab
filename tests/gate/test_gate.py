"""ctfdiff --abi: each kind of change, and the files that steer it."""

from support.gate import GateCase, side

# A name that must break or stay compatible, then its source with `<old|new>` for the change.
BREAKS = {
    "moved": "struct moved { <int a, b|int b, a>; }; void f1(struct moved *p) {}",
    "result": "<int|double> result(void) { return 0; }",
    "local": "<|__thread> int local = 1;",
    "frozen": "<|const> int frozen = 1;",
    "bound": '<|__attribute__((visibility("protected")))> int bound = 1;',
    "table": "int table[<2|3>];",
    "gone": "<|static> void gone(void) {}",
    "sign": "void sign(<|unsigned> short n) {}",
    "swapped": "void swapped(<int to, int from|int from, int to>) {}",
    "wide": "enum wide { W = <0x100000002|0x200000002> }; void f2(enum wide w) {}",
    "level": "enum level { LOW, <|MID,> HIGH }; void f3(enum level l) {}",
    "regs": "union regs { double d; <|long n;> }; void f4(union regs r) {}",
    "lined": "struct lined { long a[4]; }<|__attribute__((aligned(32)))>; struct lined *f5;",
    "bits": "struct bits { unsigned a : <3|4>; }; void f6(struct bits *p) {}",
    "id": "typedef <int|long> id; id f7(id a) { return a; }",
    "hook": "void hook(<void|int> (*call)(int)) {}",
    "lane": "typedef struct { float f[4]; } lane <|__attribute__((aligned(16)))>; lane *f8;",
    "simd": "struct simd { float <f[4]|f __attribute__((vector_size(16)))>; }; struct simd *f9;",
    "copied": "int copied[8] <|__attribute__((aligned(64)))> = {1};",
    "align": "enum align { ALIGN_START, <|ALIGN_MIDDLE,> ALIGN_END }; void f10(enum align a) {}",
    "padded": "struct padded { int <pad|more, pad>, tail; }; void f11(struct padded *p) {}",
    "quad": "void quad(<long double|__float128> x) {}",
}
COMPATIBLE = {
    "spelled": "typedef long long ll; <long|ll> spelled(<|const> int n) { return n; }",
    "renamed": "struct renamed { int <a|b>; }; void g1(struct renamed *p) {}",
    "spare": "struct spare { <char reserved[8]|int n; char reserved[4]>; long z; } g2;",
    "queue": "struct queue { <void *q[2]|struct { struct queue *a, *b; } q>; } g3;",
    "color": "enum color { RED, BLUE, <|GREEN,> COLOR_COUNT }; void g4(enum color c) {}",
    "answers": "<void|int> answers(void) { <|return 1;> }",
    "bytes": "void bytes(<char|const unsigned char> *p) {}",
    "soft": "<|__attribute__((weak))> void soft(void) {}",
    "later": "struct later { <unsigned reserved_for_future_use|int n>; } g6;",
    "arms": "union arms { struct { int a; <|int b;> }; long whole; }; void g7(union arms *u) {}",
    "either": "union either { long n; <|double d;> }; void g5(union either e) {}",
}
ONLY_TOTALS = r"\ASymbols: .*\nTypes: .*\n\Z"
V1 = 'int one(int n) { return n; } __asm__(".symver one, scale@V1");'
V2 = 'long two(long n) { return n; } __asm__(".symver two, scale@@V2");'
VERSIONS = "V1 { global: ready; scale; local: *; }; V2 { global: scale; } V1;"


class Gate(GateCase):
    def test_each_kind_from_dwarf_and_from_a_baseline(self):
        self.pair("\n".join([*BREAKS.values(), *COMPATIBLE.values()]))
        self.quietly("ctfdiff", "--abi", "--write-baseline=base", "old")
        for old in ("old", "base"):
            report = self.judge(old, "new", status=1)
            self.assertEqual(sorted(each["name"] for each in report["breaks"]), sorted(BREAKS))
        self.assertRegex(self.quietly("ctfdiff", "--abi", "--strict", "base", "old"), ONLY_TOTALS)
        self.quietly("ctfdiff", "--abi", "--write-baseline=again", "base")
        self.assertEqual(self.read("again"), self.read("base"))

    def test_anonymous_types_get_labels_of_their_own(self):
        inner = "struct { struct { int a; }; };"
        self.library("old", f"struct s {{ struct {{ int c; }}; {inner} }} v;")
        self.quietly("ctfdiff", "--abi", "--write-baseline=base", "old")
        self.assertRegex(self.quietly("ctfdiff", "--abi", "base", "old"), ONLY_TOTALS)

    def test_toolchains_agree(self):
        source = side("\n".join([*BREAKS.values(), *COMPATIBLE.values()]), 1)
        self.library("plain", source)
        for cc, *flags in (("clang", "-O2"), ("gcc", "-O2", "-gdwarf-2"), ("gcc", "-O2", "-flto")):
            self.library("other", source, *flags, cc=cc)
            self.assertEqual(self.broken("plain", "other") + self.broken("other", "plain"), [])

    def test_registers_follow_the_compiler_on_each_machine(self):
        """The function reads its argument's first word, so its code shows where that arrives."""
        unions = {
            "integer": "double d; <|long long n;>",
            "float": "long long n; <|double d;>",
            "pair": "_Alignas(8) float f[2]; <|double d;>",
            "four": "double d[4]; <|long long n;>",
            "five": "double d[5]; <|long long n;>",
            "same": "float f[2]; <|float g;>",
        }
        text = "union {0} {{ {1} }}; double f_{0}(union {0} u) {{ return *(double *)&u; }}\n"
        for machine in ("x86_64", "i386", "aarch64", "armv7", "powerpc64le", "riscv64"):
            abi = "gnueabihf" if machine == "armv7" else "gnu"
            flags = [f"--target={machine}-linux-{abi}", "-O2", "-fno-strict-aliasing"]
            moved = set()
            for name, members in unions.items():
                code = set()
                for index in (0, 1):
                    self.write("one.c", side(text.format(f"u_{name}", members), index))
                    code.add(self.call("clang", *flags, "-S", "-o-", "one.c").stdout)
                moved |= {f"u_{name}"} if len(code) == 2 else set()
            source = "".join(text.format(f"u_{name}", each) for name, each in unions.items())
            for index, name in enumerate(("old", "new")):
                self.compile(name, side(source, index), *flags, "-fPIC", cc="clang")
            broken = set(self.broken("old.o", "new.o"))
            if machine == "riscv64":  # it has no rule of its own, so any small float is suspect
                moved |= {"u_integer", "u_float", "u_pair", "u_same"}
            self.assertEqual(broken, moved, machine)

    def test_stored_types(self):
        self.pair(BREAKS["moved"] + COMPATIBLE["spelled"])
        for form in ("gnu", "btf", "illumos"):
            self.call("ctfconvert", f"--format={form}", "-o", form, "old")
            self.call("objcopy", "--remove-section=.debug_*", form)
            self.assertEqual(self.broken(form, "new"), ["moved"])
            self.assertEqual(self.broken("--strict", form, "old"), [])
        self.call("strip", "new")
        self.fails("new: has no DWARF, CTF or BTF", "ctfdiff", "--abi", "old", "new", status=3)

    def test_versions(self):
        self.write("map", VERSIONS)
        ready, script = "void ready(void) {}", "-Wl,--version-script=map"
        self.library("none", ready + "int scale(int n) { return n; }")
        self.library("both", ready + V1 + V2, script)
        self.library("dropped", ready + V2, script)
        self.library("named", ready + V1 + V2, script, "-Wl,-soname,libx.so.2")
        self.assertEqual(self.broken("none", "both"), [])
        self.assertEqual(self.broken("both", "none"), ["V1", "V2"])
        self.assertEqual(self.broken("both", "dropped"), ["scale@V1"])
        self.assertEqual(self.broken("named", "both"), ["soname"])
        # The comparison of types is no second gate.
        self.call("ctfconvert", "both", "named")
        self.quietly("ctfdiff", "--exported", "named", "both")

    def test_one_root_cause(self):
        self.pair("struct in { int a; <|int b;> }; struct out { struct in i; int z; } v, *p;")
        (found,) = self.judge("old", "new", status=1)["breaks"]
        self.assertEqual((found["name"], found["symbols"]), ("in", ["p", "v"]))
        self.assertEqual(found["consequences"], ["struct out: size 8 -> 12, 1 member moved"])

    def test_headers_and_opaque(self):
        private = "struct handle { <|long more;> int n; }; void f(struct handle *h, shown *s) {}"
        for version in ("-gdwarf-4", "-gdwarf-5"):
            for index, name in enumerate(("old", "new")):
                self.write("include/api.h", side("typedef struct { <int|long> n; } shown;", index))
                self.library(name, '#include "include/api.h"\n' + side(private, index), version)
            self.assertEqual(self.broken("old", "new"), ["handle", "shown"])
            self.assertEqual(self.broken("--headers=include", "old", "new"), ["shown"])
        self.assertEqual(self.broken("--opaque=sh*", "old", "new"), ["handle"])
        self.quietly("ctfdiff", "--abi", "--write-baseline=base", "old")
        self.assertEqual(self.broken("--headers=include", "base", "new"), ["shown"])

    def test_files_as_people_save_them(self):
        self.pair(BREAKS["moved"] + BREAKS["result"])
        self.quietly("ctfdiff", "--abi", "--write-baseline=base", "old")
        text = self.read("base").decode()
        self.write("saved", "\ufeff# kept\r\n\r\n" + text.replace("\n", " # note\r\n"))
        self.write("accepted", "\ufeffstruct moved # known\r\n\r\nfunction nothing\r\n")
        self.assertEqual(self.broken("--suppress=accepted", "saved", "new"), ["result"])
        gate = ("ctfdiff", "--abi", "--suppress=accepted", "saved", "new")
        self.fails("accepted:3: warning: 'function nothing' matches nothing", *gate)
        lines = text.splitlines(keepends=True)
        for number in range(1, len(lines) + 1):
            self.write("saved", "".join(lines[: number - 1] + ["<<<<<<< x\n"] + lines[number:]))
            self.fails(f"saved:{number}: expected", *gate, status=3)
        self.write("saved", "".join(lines[:-1]))
        self.fails(r"saved:\d+: expected a last line", *gate, status=3)
        self.write("accepted", "\nstrcut moved\n")
        self.fails("accepted:2: 'strcut'", *gate, status=3)

    def test_a_symbols_suppression_covers_what_only_it_reaches(self):
        self.pair(
            "struct own { <int|long> n; }; struct both { <int|long> n; };"
            "void private(struct own *o, struct both *b) {} void public(struct both *b) {}"
        )
        self.assertEqual(self.broken("old", "new"), ["both", "own"])
        self.write("accepted", "symbol private\n")
        (found,) = self.judge("--suppress=accepted", "old", "new", status=1)["breaks"]
        self.assertEqual((found["name"], found["symbols"]), ("both", ["public"]))
        self.write("accepted", "symbol p*\n")
        self.assertEqual(self.broken("--suppress=accepted", "old", "new"), [])

    def test_kernel_exports(self):
        source = """int inner(<int|long> n) { return n; } int free_call(void) { return 0; }
            int typed(<int|long> n) { return n; }
            static int __ksymtab_typed __attribute__((used, section("__ksymtab")));
            static int __ksymtab_free_call __attribute__((used, section("__ksymtab<|_gpl>")));
            static int __crc_typed __attribute__((used, section("__kcrctab"))) = <1|2>;"""
        self.pair(source, "-nostdlib")
        self.assertEqual(self.broken("old", "new"), ["checksums", "free_call", "typed"])
        for name in ("old", "new"):
            self.call("ctfconvert", "--kernel", "-o", f"{name}.ctfa", name)
        self.write("symvers", "0x00000001\ttyped\tvmlinux\tEXPORT_SYMBOL\t\n")
        self.assertEqual(self.broken("--symbols=symvers", "old.ctfa", "new.ctfa"), ["typed"])
