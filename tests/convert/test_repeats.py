"""Types that earlier units had are not translated again. libdwarf's route takes no short cut."""

import os
import random
import re

from support import harness, sources
from support.dwarf import END, entry, unit

PROGRAMS = int(os.environ.get("CTFKIT_GRAPHS", 8))
CORRUPTIONS = int(os.environ.get("CTFKIT_CORRUPTIONS", 300))
ALL_TYPES = "-fno-eliminate-unused-debug-types"


class Repeats(harness.Case):
    def link(self, texts, *flags, cc="gcc", names=None):
        for number, text in enumerate(texts):
            source = self.write(f"{names[number] if names else number}.c", text).name
            self.call(cc, "-g", "-w", "-fPIC", *flags, "-c", source, "-o", f"{number}.o")
        self.call("ld.lld", "-shared", "-o", "lib.so", *(f"{n}.o" for n in range(len(texts))))

    def forge(self, *units):
        """The padding keeps the entries away from the unit's end, where they are read slowly."""
        padding = [entry("pointer", "int")] * 20
        for number, entries in enumerate(units):
            self.write(f"{number}.s", unit([*entries, *padding], f"{number}.c"))
            self.call("as", "-o", f"{number}.o", f"{number}.s")
        self.call("ld", "-shared", "-o", "lib.so", *(f"{n}.o" for n in range(len(units))))

    def outcome(self, *command):
        result = self.call(*command, "--stats", "-v", "-o", "raw")
        stats = re.sub(r"  (seconds|repeats):.*", "", result.stdout)
        repeats = re.search(r"repeats: +(\d+)", result.stdout)
        return (self.read("raw"), result.stderr, stats), int(repeats[1])

    def repeats(self, *arguments):
        """How many there were with one thread. No route may show in bytes or messages."""
        reference, none = self.outcome(*arguments, "--dwarf-reader=libdwarf")
        self.assertEqual(none, 0)
        for threads in ("-j3", "-j1"):
            found, count = self.outcome(*arguments, threads)
            self.assertEqual(found[1:], reference[1:])
            self.assertTrue(found[0] == reference[0], "the bytes differ")
        return count

    def alike(self):
        self.repeats("ctfconvert", "--raw", "--format=freebsd", "lib.so")  # none without a `char`
        options = ["--format=gnu", "--format=btf", "--share=duplicated"]
        return min(self.repeats("ctfconvert", "--raw", option, "lib.so") for option in options)

    def test_random_programs(self):
        builds = [
            ("gcc", ALL_TYPES),
            ("clang", "-O2"),
            ("gcc", "-O2"),
            ("clang", ALL_TYPES, "--target=powerpc64-linux-gnu"),
            ("gcc", ALL_TYPES, "-O1", "-gdwarf-3", "-fno-merge-debug-strings"),
            ("clang", ALL_TYPES, "-O1", "-gdwarf-4"),
            ("gcc", "-O2", "-gsplit-dwarf"),
        ]
        total = 0
        for seed in range(PROGRAMS):
            compiler, *flags = builds[seed % len(builds)]
            names = ["a", "b", "a", "c", "d", "a"] if seed % 5 == 4 else None
            with self.subTest(seed=seed):
                self.link(sources.program(seed, 6), *flags, cc=compiler, names=names)
                total += self.alike()
        self.assertGreater(total, 10 * PROGRAMS)

    def test_modules_repeat_their_kernel(self):
        self.link(sources.program(2, 5), ALL_TYPES)
        self.call("ld", "-shared", "-o", "vmlinux", "0.o")
        for number in range(1, 5):
            self.write(f"modules/m{number}.ko", self.read(f"{number}.o"))
        self.assertGreater(self.repeats("ctfconvert", "--kernel", "vmlinux", "modules"), 10)

    def test_one_field_tells_two_types_apart(self):
        base = "typedef {0} t; struct s {{ t {1}{2}; {3} }} {4}; enum e {{ A = {5} }};"
        usual = ["int", "m", " : 3", "char c[2];", "", "1"]
        others = ["unsigned", "n", " : 4", "char c[3];", "__attribute__((aligned(16)))", "2"]
        texts = [base.format(*usual)] * 2
        texts += [base.format(*usual[:n], other, *usual[n + 1 :]) for n, other in enumerate(others)]
        self.link(texts, ALL_TYPES)
        self.assertGreater(self.alike(), len(texts))
        stats = self.quietly("ctfconvert", "-j1", "--stats", "--raw", "-o", "out", "lib.so")
        self.assertIn("struct s: 6 definitions", stats)
        self.assertIn("enum e: 2 definitions", stats)

    def test_a_tag_tells_two_types_apart(self):
        text = "typedef int {} *p; struct s {{ p m {}; }} {}; struct plain {{ int m; }};"
        on_type, on_name = (f'__attribute__((btf_{kind}_tag("%s")))' for kind in ("type", "decl"))
        variants = [("", "", "")]
        for word in "ab":
            variants += [(on_type % word, "", ""), ("", on_name % word, "")]
            variants += [("", "", on_name % word)]
        self.link([text.format(*each) for each in variants * 2], ALL_TYPES, cc="clang")
        self.assertGreater(self.alike(), len(variants))

    def test_the_sign_of_char_tells_two_types_apart(self):
        text = "struct s { signed char s; unsigned char u; }; typedef char t;"
        for number, sign in enumerate(["signed", "signed", "unsigned", "unsigned", "signed"]):
            self.compile(str(number), text, ALL_TYPES, f"-f{sign}-char")
        self.call("ld", "-shared", "-o", "lib.so", *(f"{n}.o" for n in range(5)))
        self.assertGreater(self.repeats("ctfconvert", "--raw", "--format=freebsd", "lib.so"), 0)

    def test_clangs_enumerators_of_every_length(self):
        values = [0, 63, 64, 127, 128, 8191, 8192, 16383, 16384, -1, -64, -65, -8192, -8193]
        texts = [f"enum e {{ A = {v}, B = {sign}5 }};" for sign in "+-" for v in values]
        padding = "".join(f"typedef int t{n};" for n in range(20))
        self.link([text + padding for text in texts * 2], ALL_TYPES, cc="clang")
        self.assertGreater(self.alike(), 0)

    def test_a_loss_does_not_go_to_the_unit_that_was_read_first(self):
        text = "enum wide { FAR = 1L << 35 }; struct s { enum { FARTHER = 1L << 36 } m; int n; };"
        self.link([text] * 3, ALL_TYPES, names="cba")
        self.assertGreater(self.alike(), 0)

    def test_a_repeat_clashes_with_a_local_type(self):
        common = "struct s { int m; }; typedef struct s *t;"
        local = "void *f(void) { static struct s { char c; } own; return &own; }"
        parameter = "int g(struct p { long l; } *p) { return !p; } struct p { int i; } v;"
        self.link([common, common, common + local, common + parameter, common], ALL_TYPES)
        self.assertGreater(self.alike(), 0)

    def test_a_repeated_flexible_array_may_be_filled(self):
        text = "struct s {{ int n, all[]; }}; typedef struct s t; t v{} = {{2, {{1, 2}}}};"
        self.link([text.format(number) for number in range(3)])
        self.assertGreater(self.alike(), 0)
        self.assert_symbols(self.convert("lib.so").parent, v0="t", v2="t")

    def test_units_of_one_name_keep_their_order(self):
        common = "".join(f"struct s{n} {{ struct s{(n + 1) % 9} *m; }};" for n in range(9))
        texts = [f"{common} struct own {{ char c[{n + 1}]; }};" for n in range(6)]
        self.link([common, common, *texts], ALL_TYPES, names=["a", "b", *["util"] * 6])
        self.assertGreater(self.alike(), 0)

    def test_a_repeat_votes_through_its_pointers(self):
        """Each definition has as many holders, so only the citations behind `uses` decide."""
        uses = "struct uses { struct r *a; const struct r *b; volatile struct r **c; };"
        for winner, loser in (("char", "long"), ("long", "char")):
            cited = f"struct r {{ {winner} m; }}; {uses}"
            texts = [f"struct r {{ {loser} m; }}; typedef struct r a, b;"] * 2
            self.link([uses, cited, cited, *texts], ALL_TYPES)
            self.assertGreater(self.alike(), 0)
            found = self.convert("lib.so").parent.type("struct r")
            self.assertEqual(found.size, 1 if winner == "char" else 8)

    def test_a_loser_makes_the_repeats_that_reach_it_private(self):
        uses = "struct near { struct r *m; }; struct far { struct near **(*m)[2]; };"
        texts = [f"struct r {{ {member} m; }}; {uses}" for member in ("int", "int", "int", "char")]
        self.link(texts, ALL_TYPES)
        self.assertGreater(self.alike(), 0)

    def test_what_only_an_unused_declaration_cites_is_dropped(self):
        """Completing `v` leaves `short[]` behind, and an enum is kept if nothing cites it."""
        call = "int f(short (*)[], typeof(e) *); int g%d(void) { return f(0, 0) + 1; }"
        call = "extern enum { A } e; " + call
        stray = "short v[]; short v[] = {1, 2};"
        self.link([call % 0, call % 1, call % 2 + stray, "int f(void) { return 0; }"], "-O1")
        self.assertGreater(self.alike(), 0)

    def test_a_declaration_repeats_only_if_its_parameters_do(self):
        text = "int f({}); int g{}(void) {{ return f(0) + 1; }}"
        texts = [text.format(parameter, n) for n, parameter in enumerate(["int", "int", "long"])]
        self.link([*texts, sources.ASSEMBLER.format("f")], "-O2")
        self.assertGreater(self.alike(), 0)
        self.convert("lib.so", warning="'f' has no C definition, and is declared with different")

    def test_a_string_table_too_large_for_the_cache(self):
        names = [f"name_{n}_{'x' * (n % 400)}" for n in range(6000)]
        self.link([f"enum e{n} {{ {', '.join(names[n::2])} }};" for n in (0, 1, 0)], ALL_TYPES)
        self.assertGreater(self.elf("lib.so").sections[".debug_str"].size, 1 << 20)
        self.alike()
        found = self.convert("lib.so").parent.type("enum e1").enumerators
        self.assertEqual([name for name, _ in found], names[1::2])

    def test_a_wrong_sibling_hides_nothing(self):
        skipped = entry("typedef", "skipped", "int")
        record = [entry("skippable struct", "s", 4, "next"), entry("member", "m", "int", 0), END]
        self.forge([*record, ".Lnext:"], [*record, skipped, ".Lnext:"])
        self.quietly("ctfconvert", "-j1", "--raw", "-o", "out", "lib.so")
        self.assertEqual(self.sound("out").parent.type("skipped").kind, "typedef")

    def test_a_reference_to_the_header_is_not_void(self):
        typedef = entry("typedef", "t", "p")
        self.forge(
            [typedef, entry("void pointer", label="p"), *[entry("pointer", "int")] * 2],
            [typedef, entry("pointer", "unit", label="p")],
        )
        self.fails("damaged DWARF", "ctfconvert", "-j1", "--raw", "-o", "out", "lib.so")

    def test_an_empty_name_is_no_tag(self):
        def entries(member):
            record = entry("skippable struct", "", 4, "next", label="s")
            yield from (record, entry("member", member, "int", 0), END, ".Lnext:")
            yield entry("typedef", "t", "s")

        self.forge(entries("a"), entries("b"))
        self.alike()
        self.assertIn("t: 2 definitions", self.quietly("ctfconvert", "-j1", "--stats", "lib.so"))

    def test_one_offset_is_another_name_in_another_module(self):
        for name in ("first", "other", "third"):
            self.forge([entry("skippable struct", name, 0, "next"), END, ".Lnext:"])
            self.write(f"modules/{name}.ko", self.read("lib.so"))
        self.forge([])
        self.repeats("ctfconvert", "--kernel", "lib.so", "modules")
        self.assertIn("struct other", self.quietly("ctfdump", "--type=other", "raw"))

    def test_a_type_in_an_inner_scope_is_not_known_by_its_tag(self):
        def entries(member):
            record = [entry("struct", "s", 4, label="s"), entry("member", member, "int", 0), END]
            return [entry("block"), *record, END, entry("typedef", "t", "s")]

        self.forge(entries("first"), entries("other"))
        self.alike()
        listing = self.quietly("ctfdump", "raw")
        self.assertTrue("first" in listing and "other" in listing, listing)

    def test_an_enum_without_a_name_behind_a_repeat(self):
        """Clang puts it inside the struct, so it is no root, yet its enumerator has rivals."""
        inner = "struct s { enum { A } *m; } v%d;"
        self.link(
            [inner % 0, inner % 1, inner % 2, *["enum e { A = 1 };"] * 2], ALL_TYPES, cc="clang"
        )
        self.assertGreater(self.alike(), 0)

    def test_a_repeat_that_is_passed_by_value_is_looked_into(self):
        packed = "struct __attribute__((packed)) p { char c; int i; };"
        takes = "int takes(struct p v, int n) { return v.i + n; }"
        self.link([packed + "struct p v;", packed + takes], "-O2")
        self.assertGreater(self.alike(), 0)
        result = self.call("btfconvert", "-j1", "-V", "--btf_encode_detached=btf", "lib.so")
        self.assertIn("'takes' may not take its arguments", result.stderr)

    def test_damage_in_the_middle_of_a_comparison(self):
        def entries(last):
            head = entry("struct with sibling", "longer", 8, "next")
            return [head, entry("member", "a", "int", 0), last, END, ".Lnext:"]

        self.forge(entries(entry("member", "b", "int", 4)), entries(".byte 99"))
        self.fails("unknown abbreviation", "ctfconvert", "-j1", "--raw", "-o", "out", "lib.so")

    def test_damaged_units_end_in_a_result_or_a_message(self):
        self.link(sources.program(2, 3), ALL_TYPES, "-O1")
        info, chance = self.elf("lib.so").sections[".debug_info"], random.Random(1)
        for _ in range(CORRUPTIONS):
            content = bytearray(self.read("lib.so"))
            content[info.offset + chance.randrange(info.size)] = chance.randrange(256)
            self.write("damaged", bytes(content))
            result = self.call("ctfconvert", "-j1", "--raw", "-o", "out", "damaged", status=None)
            self.assertIn(result.returncode, (0, 1), result.stderr)
            self.assertTrue(result.returncode == 0 or "damaged: " in result.stderr)

    def test_the_rows_of_a_flattened_array_do_not_stop_the_short_cut(self):
        text = "struct grid { char cells[2][3]; }; struct row { char cells[3]; }; typedef long t;"
        self.link([text] * 3, ALL_TYPES)
        flat = self.compile("base", "char flat[6];")
        self.quietly("btfconvert", "--btf_encode_detached=base", "--encode_btf_global_vars", flat)
        command = ["btfconvert", "--stats", "--btf_base=base", "--btf_encode_detached=btf"]
        self.assertRegex(self.quietly(*command, "lib.so"), r"repeats: +10 ")
