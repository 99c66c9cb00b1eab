"""Symbols find their definitions in what real builds emit, and never take another's."""

import itertools
import re

from support import dwarf
from support.builds import Builds

MAIN = "int main(void) { return 0; }"
LLD = "-fuse-ld=lld"
SECTIONS = ("-ffunction-sections", "-fdata-sections")

PROGRAM = {
    "a": """struct req { int len; }; struct tail { int n; short more[]; } tail = {1, {2, 3, 4}};
        double table[5] = {1}; char zeroes[100]; __thread long mine = 1;
        extern double twin[5] __attribute__((alias("table")));
        static volatile short count __asm__("saved_count") = 3; static volatile char same = 1;
        #define KEEP __attribute__((noinline))
        static long step(struct req *, int) __asm__("do_step");
        KEEP static long step(struct req *r, int n) { return n + count++ + same; }
        KEEP long grow(struct req *r, int n) { return r->len + n + mine++; }
        long also(struct req *, int) __attribute__((alias("grow")));
        long (*volatile steps[])(struct req *, int) = {grow, step, also}; int other(void);
        void *volatile kept[] = {table, twin, zeroes, &tail};
        int main(int n, char **words) { return steps[n](kept[n], n) + other(); }""",
    "b": "static volatile float same = 2; int other(void) { return same; }",
}
STEP = "(* struct req, int) long int"
TYPES = {
    "tail": "struct tail",
    "table": "[5] double",
    "twin": "[5] double",
    "zeroes": "[100] char",
    "mine": "long int",
    "saved_count": "volatile short int",
    "do_step": STEP,
    "grow": STEP,
    "also": STEP,
    "main": "(int, * * char) int",
}


class Toolchains(Builds):
    def check(self, cc, *flags, link=(), suffix=""):
        """The runtimes are left out of the link, since nothing is run."""
        with self.subTest(cc=cc, flags=flags):
            objects = self.objects(PROGRAM, "-O2", *flags, cc=cc)
            self.link(*objects, *link, *(f for f in flags if f.startswith("--target")), cc=cc)
            expected = {name + suffix * of.startswith("("): of for name, of in TYPES.items()}
            for found in self.both_ways(objects):
                self.assert_symbols(found.parent, **expected)
                self.assert_symbols(found.view("a.c"), same="volatile char")
                self.assert_symbols(found.view("b.c"), same="volatile float")

    def test_sanitizers(self):
        self.check("gcc", "-fsanitize=address,undefined")
        self.check("clang", "-fsanitize=address")
        self.check("clang", "-fsanitize=memory")
        self.check("clang", "-fsanitize=hwaddress", "--target=aarch64-linux-gnu", link=[LLD])

    def test_functions_that_the_dataflow_sanitizer_renames(self):
        source = """long grow(int n) { return n; } static char own(void) { return 1; }
            long also(int) __attribute__((alias("grow"))); int main(void) { return own(); }"""
        self.link(self.compile("a", source, "-fsanitize=dataflow", cc="clang"))
        expected = {"grow.dfsan": "(int) long int", "also.dfsan": "(int) long int"}
        for found in self.both_ways(["a.o"]):
            self.assert_symbols(found.parent, **expected, **{"own.dfsan": "() char"})

    def test_hardening(self):
        common = ("-fstack-protector-all", "-fcf-protection", "-fpatchable-function-entry=5,2")
        self.check("gcc", *common, "-fzero-call-used-regs=all")
        self.check("clang", *common, "-mretpoline")

    def test_symbols_with_a_mode_bit(self):
        self.check("clang", "--target=thumbv7-linux-gnueabihf", "-mthumb", link=[LLD])
        # lld 21 cannot link the hints that Clang adds to calls.
        no_hints = ("-mllvm", "-mips-jalr-reloc=false")
        self.check("clang", "--target=mips-linux-gnu", "-mmicromips", *no_hints, link=[LLD])

    def test_each_way_to_give_an_address(self):
        self.check("gcc", "-gdwarf-4", "-gsplit-dwarf")
        for flags in (
            ["-gdwarf-4", "-fbasic-block-sections=all"],
            ["-gdwarf-5", "-fbasic-block-sections=all", "-gsplit-dwarf"],
            ["-mllvm", "-minimize-addr-in-v5=Ranges"],
            ["-mllvm", "-minimize-addr-in-v5=Expressions"],
            ["--target=armv7-linux-gnueabihf", "-mllvm", "-global-merge-on-external", "-O3"],
        ):
            self.check("clang", *flags, link=[LLD])

    def test_a_function_in_several_ranges(self):
        source = """void fail(int) __attribute__((cold, noreturn));
            static long step(int) __asm__("label");
            static __attribute__((used)) long step(int n) { if (n > 9) fail(n); return n; }"""
        for version, split in itertools.product((4, 5), ([], ["-gsplit-dwarf"])):
            self.compile("a", source + MAIN, "-O2", f"-gdwarf-{version}", *split)
            for file in ("a.o", self.link("a.o")):
                self.assertIn("label.cold", [symbol.name for symbol in self.elf(file).symbols()])
                expected = {"label": "(int) long int", "main": "() int"}
                self.assert_typed(self.convert(file).parent, expected)

    def test_addresses_that_are_sums(self):
        sums = (  # the offset of the first operand, and the operations that take it back
            (-3, "0x23, 3"),  # DW_OP_plus_uconst
            (-3, "0x33, 0x22"),  # DW_OP_lit3, DW_OP_plus
            (3, "0x10, 3, 0x1c"),  # DW_OP_constu, DW_OP_minus
            (3, "0x09, 0xfd, 0x22"),  # DW_OP_const1s -3, DW_OP_plus
        )
        entries = []
        for n, (offset, rest) in enumerate(sums):
            plain = dwarf.entry("static", f"source{n}", "int", f"v{n} + {offset}; .byte {rest}")
            entries += [
                f".lcomm v{n}, 4",
                plain.replace(".byte 9,", f".byte {10 + rest.count(',')},"),
            ]
        found = self.convert(self.assemble("a", dwarf.unit(entries))).parent
        self.assert_typed(found, {f"v{n}": "int" for n in range(len(sums))})

    def test_functions_with_descriptors(self):
        source = "long grow(int n) { return n; } static char own(void) {} void *p = own;"
        self.compile("a", source, "--target=powerpc64-linux-gnu", "-mabi=elfv1", cc="clang")
        self.assertIn(".opd", self.elf("a.o").sections)
        self.assert_symbols(self.convert("a.o").parent, grow="(int) long int", own="() char")

    def test_jump_tables_of_control_flow_integrity(self):
        for lto in ("-flto", "-flto=thin"):
            flags = [lto, "-fvisibility=hidden", "-fsanitize=cfi-icall", "-fno-sanitize-ignorelist"]
            self.link(*self.objects(PROGRAM, "-O2", *flags, cc="clang"), *flags, LLD, cc="clang")
            self.assertIn("grow.cfi", [symbol.name for symbol in self.elf("prog").symbols()])
            found = self.convert("prog").parent
            self.assert_symbols(found, grow=STEP, **{"grow.cfi": STEP})
        self.assert_symbols(found, also=STEP)  # only thin LTO keeps the alias

    def test_assembler_labels_under_lto(self):
        for cc, *flags in (("gcc", "-flto"), ("clang", "-flto", LLD), ("clang", "-flto=thin", LLD)):
            self.link(*self.objects(PROGRAM, "-O2", *flags, cc=cc), "-O2", *flags, cc=cc)
            found = self.convert("prog").parent
            self.assert_symbols(found, do_step=STEP, saved_count="volatile short int")

    def test_assembler_labels_on_thread_locals(self):
        source = """static __thread short own __asm__("own_label") = 1;
            __thread double all __asm__("all_label"); int main(void) { return own++; }"""
        for cc, *flags in (("gcc",), ("gcc", "-gsplit-dwarf"), ("gcc", "-flto"), ("clang",)):
            self.link(self.compile("a", source, *flags, cc=cc), *flags, "-Wl,-u,all_label", cc=cc)
            found = self.convert("prog").parent
            self.assert_symbols(found, own_label="short int", all_label="double")


class Addresses(Builds):
    def test_a_top_byte_that_is_no_tag(self):
        source = 'long queue __attribute__((section(".data..percpu"))) = 1; short ticks = 2;'
        self.compile("a", source + MAIN, "--target=powerpc64le-linux-gnu", cc="clang")
        for base in (0xC000000000000000, 0x9000000000200000, 0xFF00000000000000):
            script = f"SECTIONS {{ . = {base}; .text : {{ *(.text) }} }}"
            self.call("ld.lld", "-T", self.write("script", script), "-emain", "-o", "prog", "a.o")
            self.assert_symbols(self.convert("prog").parent, queue="long int", ticks="short int")
            self.quietly("btfconvert", "-J", "--btf_features=default", "prog")
            self.assertIn("VAR 'queue'", self.quietly("bpftool", "btf", "dump", "file", "prog"))

    def test_an_alias_that_is_declared_as_bytes(self):
        source = """static struct {} marker __attribute__((used, section(".data")));
            struct config { int level; } config = {1};
            __asm__(".globl old; .set old, config");"""
        for declaration in ("char old[]", "const unsigned char old[4]"):
            main = f"extern {declaration}; int main(void) {{ return old[0]; }}"
            self.link(*self.objects({"a": source, "main": main}))
            self.assert_symbols(self.convert("prog").parent, old="struct config")


class Padding(Builds):
    """GCC for arm64 starts a function's DWARF after its patchable entry. This does so for any."""

    def padded(self, source, size):
        self.call("gcc", "-g", "-O2", "-S", self.write("a.c", source))
        text = re.sub(r"(?m)^(?=\.LFB\d+:)", f".nops {size}\n", self.read("a.s").decode())
        return self.assemble("a", text)

    def test_patchable_entries(self):
        source = """void fail(void) __attribute__((cold, noreturn));
            long submit(int n) { if (n > 9) fail(); return n; }
            long also(int) __attribute__((alias("submit")));
            static char narrow(short) __asm__("label");
            static __attribute__((used)) char narrow(short n) { return n; }"""
        expected = {"submit": "(int) long int", "also": "(int) long int"}
        for file in (self.padded(source + MAIN, 8), self.link("a.o")):
            found = self.convert(file).parent
            self.assert_typed(found, {**expected, "label": "(short int) char", "main": "() int"})

    def test_far_into_a_symbol_only_its_name_is_evidence(self):
        source = """static char narrow(short) __asm__("label");
            static __attribute__((used)) char narrow(short n) { return n; }"""
        warning = "'label' holds the C definition of 'narrow', but nothing shows"
        found = self.convert(self.padded(source + MAIN, 200), warning=warning).parent
        self.assert_typed(found, {"main": "() int"})


class Overriding(Builds):
    """The DWARF of a weak variable bears the address of whatever overrode it."""

    def test_a_winner_without_dwarf(self):
        weak = "__attribute__((weak))"
        for default, winner in (
            (f"{weak} int limits = 1;", "double limits[4] = {2};"),
            (f"{weak} long limits[2] = {{1}};", "char limits = 2;"),
            (f"{weak} __thread int limits = 1;", "__thread double limits[4] = {2};"),
            (f"{weak} int limits[0];", "double limits[4] = {2};"),
            ("int limits;", "double limits[4] = {2};"),
        ):
            self.compile("default", default + MAIN, "-fcommon")
            self.compile("board", winner, "-g0")
            for order in (["default.o", "board.o"], ["board.o", "default.o"]):
                found = self.convert(self.link(*order), warning="'limits' is not of the size")
                self.assert_typed(found.parent, {"main": "() int"})

    def test_gcc_counts_no_padding_in_a_size(self):
        self.compile("default", "__attribute__((weak)) int n = 1; int all;", "-fsanitize=address")
        self.compile("board", "double n[4] = {2};" + MAIN, "-g0")
        self.call("ld", "-r", "-o", "prog", "default.o", "board.o")
        found = self.convert("prog", warning="'n' is not of the size").parent
        self.assert_symbols(found, n=None, all="int")

    def test_a_winner_in_assembler_that_gives_no_size(self):
        self.compile("default", "__attribute__((weak)) int limits = 1;" + MAIN)
        self.assemble("board", ".data; .globl limits; .type limits, @object; limits: .quad 1, 2")
        found = self.convert(self.link("board.o", "default.o"), warning="'limits' is not of the")
        self.assert_typed(found.parent, {"main": "() int"})

    def test_a_winner_with_dwarf(self):
        sources = {"a": "__attribute__((weak)) int limits = 1;", "b": "double limits[4];" + MAIN}
        objects = self.objects(sources)
        for order in (objects, objects[::-1]):
            self.assert_symbols(self.convert(self.link(*order)).parent, limits="[4] double")

    def test_a_function_whose_winner_has_no_dwarf(self):
        self.compile("default", "__attribute__((weak)) void hook(void) {}", *SECTIONS)
        self.compile("main", "int hook(); int main(void) { return hook(1); }", "-std=gnu17")
        self.compile("board", "int hook(int n) { return n; }", "-g0")
        for flags in ([], ["-Wl,--gc-sections"], ["-Wl,--gc-sections", LLD]):
            self.link("default.o", "main.o", "board.o", *flags)
            found = self.convert("prog", warning="'hook' has a C definition that does not match")
            self.assert_typed(found.parent, {"main": "() int"})

    def test_a_declaration_of_another_size(self):
        self.compile("a", "extern int right, wrong; int main(void) { return right + wrong; }")
        self.compile("b", "int right; double wrong[4];", "-g0")
        found = self.convert(self.link("a.o", "b.o")).parent
        self.assert_typed(found, {"main": "() int", "right": "int"})


class Namesakes(Builds):
    def test_statics_folded_to_one_address(self):
        body = "static __attribute__((used)) {0} get({0} *p) {{ return *p; }}"
        kinds = {"a": "int", "b": "unsigned int"}
        sources = {name: body.format(kind) for name, kind in kinds.items()}
        objects = self.objects({**sources, "c": "int n = 1;" + MAIN}, "-O2", *SECTIONS)
        for linker in ("lld", "mold"):
            self.link(*objects, f"-fuse-ld={linker}", "-Wl,--icf=all")
            # Since version 2, mold keeps a symbol for only the first.
            symbols = [each for each in self.elf("prog").symbols() if each.name == "get"]
            self.assertEqual(len({each.value for each in symbols}), 1)
            self.assertIn(len(symbols), (2,) if linker == "lld" else (1, 2))
            found = self.convert("prog")
            for file in (each.file for each in symbols):
                self.assert_symbols(found.view(file), get="(* {0}) {0}".format(kinds[file[0]]))

        # gold leaves the one address in the DWARF of both, and a symbol for only the first.
        for first, second in (("a", "b"), ("b", "a")):
            self.link(f"{first}.o", f"{second}.o", "c.o", "-fuse-ld=gold", "-Wl,--icf=all")
            found = self.convert("prog").view(f"{first}.c")
            self.assert_symbols(found, get="(* {0}) {0}".format(kinds[first]))

    def test_a_static_folded_with_a_global_of_its_name(self):
        own = "static __attribute__((used)) int get(int *p) { return *p; }"
        sources = {"a": own, "b": "unsigned get(unsigned *p) { return *p; }", "c": MAIN}
        objects = self.objects(sources, "-O2", *SECTIONS)
        for order in (objects, objects[::-1]):
            found = self.convert(self.link(*order, LLD, "-Wl,--icf=all"))
            self.assert_symbols(found.parent, get="(* unsigned int) unsigned int")
            self.assert_symbols(found.view("a.c"), get="(* int) int")

    def test_constants_folded_to_one_address(self):
        source = """const int first[2] = {7, 9}; const unsigned second[2] = {7, 9};
            extern const int also[2] __attribute__((alias("first")));"""
        self.compile("a", source + MAIN, "-O2", *SECTIONS, cc="clang")
        self.link("a.o", LLD, "-Wl,--icf=all,--ignore-data-address-equality")
        found = self.convert("prog", warning="'also' is an alias of data that objects of").parent
        self.assert_symbols(
            found, first="[2] const int", second="[2] const unsigned int", also=None
        )

    def renamed(self, first, second):
        """GCC gives arm64's thread-locals no address. This takes it from those of any target."""
        use = """static __thread volatile {0} x; static volatile int own_{1};
            int {1}(void) {{ return x++ + own_{1}; }}"""
        self.compile("a", use.format(first, "f") + "int g(); int main() { f(); g(); }", "-flto")
        self.link("a.o", self.compile("b", use.format(second, "g"), "-flto"), "-flto")
        content = bytearray(self.read("prog"))
        info = self.elf("prog").sections[".debug_info"]
        span = slice(info.offset, info.offset + info.size)
        # DW_OP_const8u and DW_OP_form_tls_address, which becomes DW_OP_stack_value.
        content[span], count = re.subn(rb"(\x0a\x0e.\0{7})[\x9b\xe0]", b"\\1\x9f", content[span])
        self.assertEqual(count, 2)
        self.write("prog", content)
        return {s.name: s for s in self.elf("prog").symbols() if s.name.startswith("x.lto_priv")}

    def test_renamed_statics_without_addresses_go_by_size(self):
        names = self.renamed("char", "long")
        found = self.convert("prog").parent
        types = sorted(repr(found.symbol(name)) for name in names)
        self.assertEqual(types, ["volatile char", "volatile long int"])

    def test_renamed_statics_that_nothing_tells_apart(self):
        names = self.renamed("int", "float")
        found = self.convert("prog", warning="2 symbols .* is defined with two different types")
        self.assertEqual([d.symbol(n) for d in found.dicts.values() for n in names], [None] * 2)

    def test_a_static_of_a_function_is_not_the_files(self):
        source = "static volatile long n; int main(void) { static volatile char n; return n; }"
        found = self.convert(self.link(self.compile("a", source))).parent
        self.assert_typed(found, {"n": "volatile long int", "main": "() int"})

    def test_a_label_in_assembler_is_not_a_static_or_global_of_its_name(self):
        label = '.file "b.s"; .data; .type {0}, @object; .size {0}, 4; {0}: .long 1\n'
        self.assemble("b", label.format("gone") + label.format("shared"))
        source = "static const int gone = 3; float shared; int main(void) { return gone; }"
        self.link(self.compile("a", source, "-O2"), "b.o")
        self.assertEqual(self.ledger("ctfconvert", "prog").symbols, {"typed": 2, "foreign": 2})
        self.assert_typed(self.sound("prog").parent, {"shared": "float", "main": "() int"})


class Completing(Builds):
    def test_an_array_that_is_completed_further_down(self):
        source = """struct command { int code; }; typedef short row[];
            static const struct command commands[]; static char grid[][2] __asm__("label");
            static row named; extern __thread long own[];
            int main(int n) { return commands[n].code + grid[n][n]++ + named[n]++ + own[n]++; }
            static const struct command commands[] = {{1}, {2}, {3}};
            static char grid[][2] = {{1}, {2}}; static row named = {1, 2, 3, 4};
            __thread long own[] = {1, 2};"""
        expected = {"commands": "[3] const struct command", "label": "[2] [2] char"}
        for file in (self.compile("a", source), self.link("a.o")):
            found = self.convert(file).parent
            self.assert_symbols(found, **expected, named="[4] short int", own="[2] long int")

    def test_two_such_arrays_of_one_name(self):
        table = "static int table[]; int *{} = table; static int table[] = {{{}}};"
        sources = {"a": table.format("a", "1") + MAIN, "b": table.format("b", "1, 2, 3")}
        found = self.convert(self.link(*self.objects(sources)))
        self.assert_symbols(found.view("a.c"), table="[1] int")
        self.assert_symbols(found.view("b.c"), table="[3] int")

    def test_a_programs_copy_of_a_librarys_variable(self):
        self.compile("a", "#include <stdio.h>\nint main(void) { return !stdout; }")
        for linker in ("bfd", "lld"):
            self.call("gcc", f"-fuse-ld={linker}", "-o", "prog", "a.o")
            self.assert_symbols(self.convert("prog").parent, stdout="* FILE")
