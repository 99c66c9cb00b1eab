"""A symbol has the type of the definition that the linker kept."""

from support import harness, sun

MAIN = "int main(void) { return 0; }"
LINKERS = ("bfd", "gold", "lld", "mold")


class Symbols(harness.Case):
    def outputs(self, sources, *flags, link=(), warning="^$"):
        """Yields the CTF made in one step, and object by object."""
        objects = [self.compile(name, source, *flags) for name, source in sources.items()]
        self.call("gcc", *link, "-o", "prog", *objects)
        yield self.convert("prog", warning=warning)
        self.quietly("ctfconvert", *objects)
        self.assertRegex(self.call("ctfmerge", "-o", "prog", *objects).stderr, warning)
        yield self.sound("prog")

    def test_strong_beats_weak_and_definition_beats_declaration(self):
        sources = {
            "a": "__attribute__((weak)) char value; __attribute__((weak)) char hook(char c) {}",
            "b": "extern int table[]; int hook(); int *use(void) { return table + hook(); }",
            "c": f"long value = 1; long hook(long a, long b) {{ return a; }} int table[7]; {MAIN}",
            "d": "__attribute__((weak)) short value[9]; __attribute__((weak)) void hook(void) {}",
        }
        for linker in LINKERS:
            for found in self.outputs(sources, link=[f"-fuse-ld={linker}"]):
                expected = {"value": "long int", "hook": "(long int, long int) long int"}
                self.assert_symbols(found.parent, table="[7] int", **expected)

    def test_of_two_weak_definitions_the_kept_one_counts(self):
        sources = {
            "z": "__attribute__((weak)) short value[3]; __attribute__((weak)) int f(int a) {}",
            "a": "__attribute__((weak)) long value; __attribute__((weak)) void f(void) {}" + MAIN,
        }
        for found in self.outputs(sources):
            self.assert_symbols(found.parent, value="[3] short int", f="(int) int")

    def test_a_tie_is_reported(self):
        self.compile("a", "__attribute__((weak)) float value;")
        self.compile("b", f"int value = 1; {MAIN}")
        self.call("gcc", "-o", "prog", "a.o", "b.o")
        self.convert("prog", warning="'value' is defined with two different types")

    def test_aliases_commons_thread_locals_and_indirect_functions(self):
        source = """int real(char c) { return c; } int alias(char) __attribute__((alias("real")));
            long data[2] = {1}; extern long twin[2] __attribute__((weak, alias("data")));
            __thread double local; char pool[4];
            static void *choose(void) { return real; }
            int picked(char) __attribute__((ifunc("choose")));"""
        for found in self.outputs({"a": source, "b": f"char pool[64]; {MAIN}"}, "-fcommon"):
            self.assert_symbols(
                found.parent,
                alias="(char) int",
                twin="[2] long int",
                local="double",
                pool="[64] char",
            )
            self.assert_symbols(found.parent, picked=None, choose="() * void")

    def test_an_indirect_function_takes_its_declaration(self):
        source = """int real(char c) { return c; } static void *choose(void) { return real; }
            int picked(char) __attribute__((ifunc("choose")));"""
        self.compile("b", "int picked(char); int main(void) { return picked(1); }", "-O2")
        self.call("gcc", "-o", "prog", self.compile("a", source), "b.o")
        self.assert_symbols(self.convert("prog").parent, picked="(char) int")

    def test_each_version_of_a_name_has_its_own_slot(self):
        self.write("map", "V1 { global: call; local: *; }; V2 { global: call; } V1;")
        source = """int old(int a) { return a; } long new(long a, long b) { return a + b; }
            __asm__(".symver old, call@V1"); __asm__(".symver new, call@@V2");"""
        new = "(long int, long int) long int"
        for linker in LINKERS:
            link = [f"-fuse-ld={linker}", "-Wl,--version-script=map"]
            self.call("gcc", "-shared", *link, "-o", "lib.so", self.compile("a", source, "-fPIC"))
            self.convert("lib.so", "--symtypetab=indexed", warning="'call' also names a symbol of")
            self.call("ctfconvert", "a.o")
            self.quietly("ctfconvert", "-o", "one", "lib.so")
            self.quietly("ctfmerge", "-o", "lib.so", "a.o")
            for file in ("one", "lib.so"):
                versions = [s for s in self.elf(file).symbols(".dynsym") if s.name == "call"]
                versions.sort(key=lambda symbol: symbol.value)
                found = self.sound(file).parent
                types = [repr(found.symbol_number(symbol.number)) for symbol in versions]
                self.assertEqual(types, ["(int) int", new], linker)
                self.assertEqual(repr(found.variable("old")), "(int) int")

    def test_exports_without_slots_keep_their_types_beside_versions(self):
        self.write("map", "V1 { global: call; pick; local: *; }; V2 { global: call; } V1;")
        source = """int old(int a) { return a; } long new(long a) { return a; }
            __asm__(".symver old, call@V1"); __asm__(".symver new, call@@V2");
            static int (*choose(void))(int) { return old; }
            int pick(int) __attribute__((ifunc("choose")));"""
        self.compile("a", source, "-fPIC")
        self.call("gcc", "-shared", "-Wl,--version-script=map", "-o", "lib.so", "a.o")
        self.assert_symbols(self.convert("lib.so").children[".indexed"], pick="(int) int")

    def test_a_static_lends_its_type_to_no_dynamic_symbol_of_its_name(self):
        own = (
            "static long taken(long n) { return n; } static long bare; void *a[] = {taken, &bare};"
        )
        self.compile("a", own, "-fPIC")
        self.compile("b", "int taken(); int bare = 1; int b() { return taken(); }", "-fPIC", "-g0")
        self.call("gcc", "-shared", "-o", "lib.so", "a.o", "b.o")
        found = self.convert("lib.so").parent
        dynamic = {each.name: each.number for each in self.elf("lib.so").symbols(".dynsym")}
        types = [repr(found.symbol_number(dynamic[name])) for name in ("taken", "bare", "a")]
        self.assertEqual(types, ["None", "None", "[2] * void"])
        self.assertEqual(repr(found.variable("taken")), "(long int) long int")

    def test_a_search_of_the_archive_finds_a_global_that_lies_in_a_child(self):
        sources = {
            "a": "struct t { int a; } one, two, *three; static int x; int *use = &x;",
            "b": f"struct t {{ long a; }} x; {MAIN}",
        }
        for found in self.outputs(sources, link=["-rdynamic"]):
            listed = [each.symbols["x"] for each in found.dicts.values() if "x" in each.symbols]
            self.assertEqual(repr(listed), "[struct t]")
            self.assertEqual(repr(found.view("a.c").variable("x")), "int")

    def test_statics_survive_children_that_are_not_named_after_files(self):
        kinds = {"a": "int", "b": "float", "c": "char"}
        for name, kind in kinds.items():
            self.compile(name, f"static {kind} s; void *{name} = &s;")
        self.call("gcc", "-shared", "-o", "lib.so", "a.o", "b.o", "c.o")
        self.quietly("ctfconvert", "a.o", "b.o", "c.o")
        self.write("map", "a.c A\nb.c B\nc.c C\n")
        self.quietly("ctfmerge", "--cu-map=map", "-o", "lib.so", "a.o", "b.o", "c.o")
        self.quietly("ctfmerge", "-o", "lib.so")
        children = self.sound("lib.so").children
        self.assertEqual({n.lower(): repr(d.symbol("s")) for n, d in children.items()}, kinds)

    def test_thread_local_statics_under_lto(self):
        self.write("a.c", "static __thread long only; int main(void) { return only++; }")
        for compiler in (["gcc"], ["clang", "-fuse-ld=lld"]):
            self.call(*compiler, "-g", "-flto", "-o", "prog", "a.c")
            self.assert_symbols(self.convert("prog").parent, only="long int")

    def test_an_alias_of_folded_code_is_not_guessed_at(self):
        self.write("a.c", 'int f(int *p) { return *p; } int al(int *) __attribute__((alias("f")));')
        self.write("b.c", f"unsigned g(unsigned *p) {{ return *p; }} {MAIN}")
        flags = ["-g", "-O2", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all"]
        self.call("gcc", *flags, "-o", "prog", "b.c", "a.c")
        found = self.convert("prog", warning="'al' is an alias of code that functions")
        self.assert_symbols(found.parent, al=None, f="(* int) int")

    def test_a_function_with_clones_for_several_processors(self):
        source = '__attribute__((target_clones("avx2", "default"))) int f(int a) { return a; }'
        for found in self.outputs({"a": source + MAIN}):
            self.assert_symbols(found.parent, f="(int) int")

    def test_clangs_clones_have_only_their_own_names(self):
        """Written out as Clang 19 and later name them."""
        source = """int one(int) asm("f.default.1"); int one(int a) { return a; }
            static void *pick(void) { return one; }
            void ifunc(void) asm("f") __attribute__((ifunc("pick")));"""
        for found in self.outputs({"a": source + MAIN}):
            self.assert_symbols(found.parent, f="(int) int")

    def test_the_largest_common_counts_without_a_symbol_table(self):
        objects = [self.compile(f"a{n}", f"char pool[{n}];", "-fcommon") for n in (1, 9, 3)]
        self.quietly("ctfconvert", *objects)
        self.quietly("ctfmerge", "--raw", "-o", "out", *objects)
        self.assertEqual(repr(self.sound("out").parent.variable("pool")), "[9] char")

    def test_a_global_keeps_its_name_against_statics(self):
        sources = {
            "a": "static char x = 1; char *a = &x;",
            "b": f"long x; {MAIN}",
            "c": "static float x = 1; float *c = &x;",
        }
        for found in self.outputs(sources):
            self.assert_symbols(found.parent, x="long int")
            self.assert_symbols(found.view("a.c"), x="char")
            self.assert_symbols(found.view("c.c"), x="float")

    def test_statics_in_files_of_one_name(self):
        sources = {
            "one/util": "static char x = 1; char *a = &x;",
            "two/util": f"static long x = 1; long *b = &x; {MAIN}",
        }
        for found in self.outputs(sources):
            self.assert_symbols(found.view("one/util.c"), x="char")
            self.assert_symbols(found.view("two/util.c"), x="long int")

    def test_what_the_linker_discarded_or_folded(self):
        sources = {
            "a": "int unused(int a) { return a; } int same(int a) { return a; }",
            "b": "int same(int); unsigned twin(unsigned a) { return a; }"
            "int main(void) { return same(0) + twin(0); }",
        }
        link = ["-fuse-ld=lld", "-Wl,--gc-sections,--icf=all"]
        for found in self.outputs(sources, "-ffunction-sections", link=link):
            expected = {"same": "(int) int", "twin": "(unsigned int) unsigned int"}
            self.assert_symbols(found.parent, unused=None, **expected)

    def test_assembler_names_and_old_style_definitions(self):
        source = 'int inner(short s) __asm__("outer"); int inner(short s) { return s; }'
        for cc in ("gcc", "clang"):
            found = self.convert(self.compile("a", source, cc=cc)).parent
            self.assert_symbols(found, outer="(short int) int", inner=None)
        found = self.convert(
            self.compile("a", "int f(c, x) char c; float x; {} int (*p)();", "-std=gnu17")
        ).parent
        self.assert_symbols(found, f="(char, float) int", p="* (...) int")

    def test_globals_that_the_linker_hid_in_the_sun_dialects(self):
        self.write("map", "{ global: shown; local: *; };")
        self.compile("a", "int hidden(int a) { return a; } long secret; char shown;", "-fPIC")
        self.call("gcc", "-shared", "-Wl,--version-script=map", "-o", "lib.so", "a.o")
        self.quietly("ctfconvert", "--format=illumos", "-o", "one", "lib.so")
        self.quietly("ctfconvert", "--format=illumos", "a.o")
        self.quietly("ctfmerge", "-o", "lib.so", "a.o")
        for file in ("one", "lib.so"):
            symbols = sun.Dict(self.read(file)).symbols
            typed = {name.split(":")[-1]: repr(of) for name, of in symbols.items() if of}
            self.assertEqual(typed, {"hidden": "(int) int", "secret": "long", "shown": "char"})


class Types(harness.Case):
    def test_a_stand_in_keeps_its_neighbours_right(self):
        source = "struct s { _Float16 a; _Decimal64 b; int _Complex c; char d[0]; char e; } s;"
        found = self.convert(self.compile("a", source), warning="3 types approximated").parent
        held = [(offset // 8, of.size) for _, offset, of in found.type("struct s").members]
        self.assertEqual(held, [(0, 2), (8, 8), (16, 8), (24, 0), (24, 1)])

    def test_what_clang_pads_or_completes(self):
        source = """struct rgb { char c[3]; }; struct s { char a; _Atomic struct rgb b; } s;
            enum small : short; enum small held[3];
            float __attribute__((ext_vector_type(3))) typedef triple; triple rows[4];"""
        found = self.convert(self.compile("a", source, cc="clang"), warning="a vector of 3").parent
        member = found.type("struct s").members[1]
        self.assertEqual((member.offset, repr(member.type)), (32, "struct rgb"))
        self.assertEqual([found.symbol("rows").size, found.symbol("held").ref.kind], [64, "enum"])

    def test_an_enum_that_loses_every_value_keeps_its_size(self):
        self.compile("a", "enum far { X = 1L << 40 } pair[2];")
        self.call("ctfconvert", "--format=illumos", "a.o")
        self.assertIn("enum far pair[2];", self.quietly("ctfdump", "-c", "a.o"))

    def test_flexible_empty_and_undefined_things(self):
        source = """struct empty {} e; struct tail { int n; long items[]; } *t; enum later *l;
            union never *u; void *v; int f(int n, int rows[n][n]) {}
            typedef void nothing; nothing *p;"""
        for cc in ("gcc", "clang"):
            found = self.convert(self.compile("a", source, cc=cc)).parent
            self.assert_symbols(found, f="(int, * [0] int) int", v="* void", p="* nothing")
            self.assertEqual(repr(found.type("struct tail").member("items").type), "[0] long int")
            self.assertEqual((found.symbol("e").kind, found.symbol("e").size), ("struct", 0))
            self.assertEqual([found.symbol(name).ref.tag for name in "lu"], ["enum", "union"])

    def test_an_array_too_long_to_count_keeps_its_size(self):
        source = "struct s { char a[1L << 33]; int after; } *s;"
        found = self.convert(self.compile("a", source), warning="keeps its size but not").parent
        self.assertEqual([m.type.size for m in found.type("struct s").members], [1 << 33, 4])

    def test_a_local_type_never_takes_a_name_from_file_scope(self):
        # GCC 13 and later move the types of a prototype to file scope, but not these.
        local = "int {}(p, q) struct s {{ char inner; }} *p; struct only {{ int here; }} *q; {{}}"
        objects = [self.compile(name, local.format(name), "-std=gnu17") for name in "ab"]
        objects.append(self.compile("c", f"struct s {{ long outer; }} g; {MAIN}"))
        self.call("gcc", "-o", "prog", *objects)
        found = self.convert("prog")
        self.assertEqual([m.name for m in found.parent.type("struct s").members], ["outer"])
        self.assertIsNone(found.parent.type("struct only"))
        parameters = found.view("a.c").symbol("a").parameters
        self.assertEqual([each.ref.members[0].name for each in parameters], ["inner", "here"])
