"""Each test here fails if one small rule of merge/bind/ is taken away."""

import re

from support.builds import Builds
from support.forge import Forge

MAIN = "int main(void) { return 0; }"
# Content breaks a tie, so each contest is held both ways round.
RIVALS = (("int", "float"), ("float", "int"))
CITED = "struct s {{ {} m; }} v; struct holder {{ struct s a, b, c; }} holder;"
PLAIN = "struct s {{ {} m; }}; static struct s v;"
INLINED = """extern inline __attribute__((gnu_inline)) char call(volatile char *p) { return *p; }
    int main(int n, char **words) { return call(*words); }"""


def label(name, size, kind="object"):
    return f".globl {name}; .type {name}, @{kind}; .size {name}, {size}; {name}: .zero {size}\n"


def alias(name, target, size, kind="object"):
    return f'__asm__(".type {name}, @{kind}; .set {name}, {target}; .size {name}, {size}");'


class Addresses(Builds):
    def test_a_function_is_not_the_variable_that_it_overrode(self):
        self.compile("a", "__attribute__((weak)) int hook = 1;" + MAIN)
        self.link("a.o", self.assemble("b", label("hook", 4, "function")))
        self.assert_typed(self.convert("prog").parent, {"main": "() int"})

    def test_an_offset_in_a_thread_is_not_an_address(self):
        self.compile("a", "static volatile long x = 1;" + MAIN)
        thread = '.section .tbss, "awT"; .zero 16; .type x, @object; .size x, 8; x: .zero 8'
        self.link("a.o", self.assemble("b", '.file "b.c";' + thread), "-Wl,-Tdata=0x10")
        self.assertEqual([s.value for s in self.elf("prog").symbols() if s.name == "x"], [16, 16])
        self.assertEqual(self.ledger("ctfconvert", "prog").symbols, {"typed": 2, "foreign": 1})

    def test_an_exact_size_beats_one_that_may_grow(self):
        weak = "__attribute__((weak)) struct tail { int n; char more[]; } value = {1};"
        self.link(*self.objects({"a": weak, "b": "long value[4];" + MAIN}))
        self.assert_symbols(self.convert("prog").parent, value="[4] long int")

    def test_a_global_at_the_address_of_a_static_of_its_name(self):
        own = "static __attribute__((used)) int get(int *p) { return *p; }"
        sources = {"a": "unsigned get(unsigned *p) { return *p; }", "b": own, "c": "int n = 1;"}
        objects = self.objects(sources, "-O2", "-ffunction-sections")
        self.link(*objects, "-fuse-ld=gold", "-Wl,--icf=all,-e,get")
        self.assert_symbols(self.convert("prog").parent, get="(* unsigned int) unsigned int")

    def test_a_resolver_that_bears_the_name_of_its_function(self):
        source = """void *choose(void) __asm__("picked"); void *target;
            __attribute__((always_inline)) inline void *choose(void) { return target; }
            __asm__(".type picked, @gnu_indirect_function"); int main(void) { return !choose(); }"""
        self.compile("a", source, "-O2")
        self.assert_typed(self.convert("a.o").parent, {"main": "() int", "target": "* void"})
        expected = ({"typed": 2, "indirect": 1}, {"bound": 2, "unnamed": 1})
        self.assertEqual(self.ledger("ctfconvert", "a.o"), expected)

    def test_a_thread_local_whose_offset_was_left_unrelocated(self):
        self.link(self.compile("a", "__thread long first = 1; __thread char second = 2;" + MAIN))
        location = b"\x0a\x0e\x08" + bytes(7)  # 10 bytes, from DW_OP_const8u 8
        self.assertEqual(self.read("prog").count(location), 1)
        self.write("prog", self.read("prog").replace(location, b"\x0a\x0e" + bytes(8)))
        self.assert_symbols(self.convert("prog").parent, first="long int", second="char")


class Aliases(Builds):
    def test_one_of_another_size_or_with_a_suffix_has_no_type(self):
        source = "long table[4] = {1};" + alias("half", "table", 16) + alias("all", "table", 32)
        source += alias("other.0", "table", 32) + alias("__pfx_main", "main", 16, "function")
        self.compile("a", source + MAIN)
        expected = {"table": "[4] long int", "all": "[4] long int", "main": "() int"}
        self.assert_typed(self.convert("a.o").parent, expected)
        symbols = self.ledger("ctfconvert", "a.o").symbols
        self.assertEqual(symbols, {"typed": 3, "generated": 2, "foreign": 1})

    def test_a_symbol_that_only_begins_with_a_definition(self):
        self.link(self.compile("a", "static int own = 1;" + alias("block", "own", 16) + MAIN))
        self.call("objcopy", "--strip-symbol=own", "prog")
        found = self.convert("prog", warning="'block' holds the C definition of 'own'").parent
        self.assert_typed(found, {"main": "() int"})

    def test_its_own_declaration_beats_what_it_stands_for(self):
        source = "long real(long n) { return n; }" + alias("also", "real", ".-real", "function")
        self.compile("a", source + '__asm__(".globl also");', "-fno-toplevel-reorder")
        self.compile("b", "char also(char); int main(void) { return also(1); }", "-O2")
        self.assert_symbols(self.convert(self.link("a.o", "b.o")).parent, also="(char) char")

        self.compile("b", "void also(void); int main(void) { also(); }", "-O2")
        found = self.convert(self.link("a.o", "b.o"), warning="'also' is declared with other")
        self.assert_symbols(found.parent, also=None)

    def test_a_renamed_definition_beats_a_declaration(self):
        self.compile("a", "long inner(long n) { return n; }")
        self.call("objcopy", "--redefine-sym=inner=outer", "a.o")
        self.compile("b", "char outer(char); int main(void) { return outer(1); }", "-O2")
        found = self.convert(self.link("a.o", "b.o")).parent
        self.assert_symbols(found, outer="(long int) long int")


class Names(Builds):
    def twins(self, rest):
        """Two files of one name, each with a static `x` of one size."""
        kinds = {"one": "int", "two": "float"}
        sources = {f"{n}/util": f"static {k} x = 1;" + rest.format(n) for n, k in kinds.items()}
        objects = self.objects(sources)
        self.quietly("ctfconvert", *objects)
        self.link(*objects[::-1])
        return objects

    def test_a_files_other_statics_tell_which_unit_it_is(self):
        objects = self.twins("static char {} = 1;")
        self.quietly("ctfmerge", "--format=illumos", "-o", "prog", *objects)
        listing = self.quietly("ctfdump", "--symbol=x", "prog")
        self.assertEqual(re.findall(r"(\w+) x;", listing), ["float", "int"])

    def test_statics_that_nothing_tells_apart(self):
        objects = self.twins(alias("also_{0}", "x", 4))
        self.call("objcopy", "--redefine-sym=also_one=new", "--strip-symbol=also_two", "prog")
        said = self.call("ctfmerge", "--format=illumos", "-o", "prog", *objects).stderr
        self.assertIn("'x' is defined with two different types", said)
        self.quietly("ctfmerge", "--format=gnu", "-o", "prog", *objects)
        found = self.sound("prog")
        self.assert_symbols(found.view("one/util.c"), x="int", new=None)
        self.assert_symbols(found.view("two/util.c"), x="float", new=None)

    def test_declarations_that_leave_a_bound_out(self):
        use = "extern int t[{0}]; int f(int (*)[{0}]); int {1}(void) {{ return f(0) + t[1]; }}"
        unsized = label("t", 16).replace(".size t, 16;", "")
        self.assemble("c", label("f", 1, "function") + ".data;" + unsized)
        for bounds in (("", 4), (4, "")):
            sources = {name: use.format(bound, name) for name, bound in zip("ab", bounds)}
            found = self.convert(self.link(*self.objects(sources, "-O2"), "c.o")).parent
            self.assert_symbols(found, t="[4] int")
            self.assertEqual(repr(found.symbol("f").parameters[0].ref.ref), "int")

    def test_a_strong_definition_beats_a_common_one(self):
        for common, strong in RIVALS:
            objects = self.objects({"a": f"{common} v;", "b": f"{strong} v = 1;{MAIN}"}, "-fcommon")
            self.quietly("ctfconvert", *objects)
            self.quietly("ctfmerge", "-o", self.link(*objects), *objects)
            self.assert_symbols(self.sound("prog").parent, v=strong)

    def test_winners_that_brought_no_ctf(self):
        source = "__attribute__((weak)) int value = 1; char pool[4];"
        self.quietly("ctfconvert", self.compile("a", source + MAIN, "-fcommon"))
        self.link("a.o", self.compile("b", "float value = 1; char pool[64];", "-fcommon", "-g0"))
        self.assertIn("2 symbols left", self.call("ctfmerge", "-m", "-o", "prog", "a.o").stderr)
        self.assert_typed(self.sound("prog").parent, {"main": "() int"})

    def test_an_old_version_takes_nothing_from_the_default_one(self):
        self.write("map", "V1 {}; V2 { global: call; } V1;")
        sources = {
            "a": "long call(long n) { return n; }",
            "b": "long call(long); long use(void) { return call(1); }",
        }
        objects = self.objects(sources, "-fPIC", "-O2")
        self.assemble("c", label("old", 1, "function") + ".symver old, call@V1")
        self.call("ld", "-shared", "--version-script=map", "-o", "lib.so", *objects, "c.o")
        self.quietly("ctfconvert", "--symtypetab=unindexed", "-o", "one", "lib.so")
        self.quietly("ctfconvert", *objects)
        self.quietly("ctfmerge", "--symtypetab=unindexed", "-o", "lib.so", *objects)
        for file in ("one", "lib.so"):
            versions = [s for s in self.elf(file).symbols(".dynsym") if s.name == "call"]
            versions.sort(key=lambda symbol: symbol.value)
            types = [repr(self.sound(file).parent.symbol_number(s.number)) for s in versions]
            self.assertEqual(types, ["(long int) long int", "None"])

    def test_a_version_and_folded_code_beat_an_inline_function_of_their_name(self):
        self.write("map", "V1 { global: call; };")
        self.compile("a", 'int new(void) { return 7; } __asm__(".symver new, call@@V1");')
        self.compile("b", INLINED, "-O2")
        self.call("ld", "-shared", "--version-script=map", "-o", "prog", "a.o", "b.o")
        self.assert_symbols(self.convert("prog").parent, call="() int")

        self.compile("a", "int one() { return 7; } int call() { return 7; }", "-ffunction-sections")
        self.link("a.o", "b.o", "-fuse-ld=lld", "-Wl,--icf=all")
        self.assert_symbols(self.convert("prog").parent, call="() int")

    def test_a_local_takes_nothing_from_a_global_that_is_there_too(self):
        self.quietly("ctfconvert", self.compile("a", "int shared = 1;" + MAIN))
        self.link("a.o", self.assemble("b", label("shared", 4).replace(".globl", ".local")))
        symbols = self.ledger("ctfmerge", "-o", "prog", "a.o").symbols
        self.assertEqual(symbols, {"typed": 2, "foreign": 1})

    def test_nor_is_it_lost_beside_one_that_was_discarded(self):
        self.compile("a", "int shared = 1;" + MAIN, "-fdata-sections")
        self.assemble(
            "b", '.section .kept, "awR";' + label("shared", 4).replace(".globl", ".local")
        )
        self.link("a.o", "b.o", "-Wl,--gc-sections")
        self.assertEqual(self.ledger("ctfconvert", "prog").symbols, {"typed": 1, "foreign": 1})

    def test_a_global_that_the_linker_hid_keeps_its_name(self):
        self.write("map", "{ local: *; };")
        objects = self.objects({"a": "static char x = 1;", "b": "long x = 1;"})
        self.call("ld", "-shared", "--version-script=map", "-o", "prog", *objects)
        found = self.convert("prog")
        self.assert_symbols(found.parent, x="long int")
        self.assert_symbols(found.view("a.c"), x="char")

    def test_the_statics_of_one_dictionary_are_parted_by_file(self):
        self.link(*self.objects({"a": "static char x = 1;", "b": "static long x = 1;" + MAIN}))
        self.quietly("ctfconvert", "--format=illumos", "-o", "one", "prog")
        self.quietly("ctfmerge", "--format=gnu", "-o", "prog", "one")
        found = self.sound("prog")
        self.assertEqual([found.view(name).symbol("x").size for name in ("a.c", "b.c")], [1, 8])

    def test_without_a_symbol_table_the_strongest_definition_counts(self):
        for weak, strong in RIVALS:
            sources = {"a": f"__attribute__((weak)) {weak} v = 1;", "b": f"{strong} v = 1;"}
            self.quietly("ctfconvert", *self.objects(sources))
            self.quietly("ctfmerge", "--raw", "-o", "raw", "a.o", "b.o")
            found = self.sound("raw")
            self.assertEqual((repr(found.parent.variable("v")), found.children), (strong, {}))

    def test_without_a_symbol_table_an_array_of_no_size_is_a_declaration(self):
        for name, count in (("a", 0), ("b", 4)):
            forge = Forge()
            forge.variable("t", forge.array(forge.integer(), count))
            self.write(name, forge.build())
        self.quietly("ctfmerge", "--raw", "-o", "raw", "a", "b")
        self.assertEqual(repr(self.sound("raw").parent.variable("t")), "[4] int")
