"""Each form of GNU output, through libctf."""

import struct
import zlib

from support import harness

SHARED = "struct both { int x; };"
UNITS = {
    "a": "struct only_a { char c; } a_data; struct both a_both; long grid[2][3];"
    "struct clash { int x; } a_clash, a_again[2]; static __attribute__((used)) short a_static;"
    "int a_call(struct both *b) { return 0; }",
    "b": "struct both b_both; struct clash { long y, z; } b_clash; __thread int b_local;"
    "double b_call(void) { return 0; }",
    "c": "struct clash { char w[3]; } c_clash;",
}
OBJECTS = ["a.o", "b.o", "c.o"]
EXPORTED = {"a_data": "struct only_a", "grid": "[2] [3] long int", "b_both": "struct both"}
EXPORTED |= {"a_call": "(* struct both) int", "b_call": "() double"}
SECTIONS = "labels objects functions object_index function_index variables types".split()


class Output(harness.Case):
    def setUp(self):
        super().setUp()
        for name, source in UNITS.items():
            self.compile(name, SHARED + source, "-fPIC")
        self.quietly("ctfconvert", "--exclude-from-link", *OBJECTS)
        self.call("gcc", "-shared", "-o", "lib.so", *OBJECTS)

    def merge(self, *options, output="lib.so"):
        self.quietly("ctfmerge", *options, "-o", output, *OBJECTS)
        return self.sound(output)

    def sections(self, data):
        """A bare dictionary's flags, and its sections by name."""
        flags, *offsets = struct.unpack_from("<3xB12x8I", data)
        body = zlib.decompress(data[52:]) if flags & 1 else data[52:]
        ranges = zip([*SECTIONS, "strings"], offsets, [*offsets[1:], None])
        return flags, {name: body[start:end] for name, start, end in ranges}

    def assert_by_number(self, file, table, expected):
        found = self.open(file).parent
        numbers = {symbol.name: symbol.number for symbol in self.elf(file).symbols(table)}
        self.assertEqual({n: repr(found.symbol_number(numbers[n])) for n in expected}, expected)

    def test_one_unit_is_one_sorted_dictionary(self):
        flags, sections = self.sections(self.section("a.o"))
        strings = sections["strings"].split(b"\0")[:-1]
        self.assertEqual((flags, strings), (6, sorted(set(strings))))
        offsets = [name for name, _ in struct.iter_unpack("<II", sections["variables"])]
        self.assertEqual((offsets, len(offsets)), (sorted(offsets), 7))
        self.assertEqual(self.open("a.o").parent.unit_name, "a.c")

    def test_the_most_cited_definition_is_the_parents(self):
        found = self.merge()
        self.assertEqual(list(found.dicts), [".ctf", "b.c", "c.c"])
        sizes = [found.view(unit).type("struct clash").size for unit in ("a.c", "b.c", "c.c")]
        self.assertEqual((found.parent.type("struct clash").size, sizes), (4, [4, 16, 3]))
        report = self.quietly("ctfmerge", "--stats", "-o", "lib.so", *OBJECTS)
        self.assertRegex(
            report, r"(?s)3 read.*dictionaries: 3.* merge,.*struct clash: 3 definitions"
        )

    def test_each_symtypetab_survives_strip(self):
        for form in ("auto", "indexed", "unindexed"):
            self.merge(f"--symtypetab={form}")
            self.call("strip", "-o", "stripped.so", "lib.so")
            for file in ("lib.so", "stripped.so"):
                found = self.sound(file)
                self.assert_symbols(found.parent, **EXPORTED)
                self.assert_by_number(file, ".dynsym", EXPORTED)
                self.assertEqual(found.view("b.c").symbol("b_clash").size, 16)
                self.assertEqual(repr(found.parent.variable("a_static")), "short int")
                if form != "unindexed":
                    self.assert_symbols(found.parent, a_static="short int", b_local="int")

    def test_auto_drops_an_index_only_if_nothing_is_lost(self):
        self.compile("d", "static __attribute__((used)) int s; int f(void) {} int g(void) {}")
        self.call("gcc", "-shared", "-nostdlib", "-o", "d.so", "d.o")
        self.convert("d.so")
        flags, sections = self.sections(self.section("out"))
        sizes = [len(sections[name]) for name in SECTIONS[1:5]]
        self.assertEqual((flags, sizes), (0xE, [4, 8, 4, 0]))

    def test_unindexed_tables_follow_the_skip_rules(self):
        odd = """int _START_, _END_; extern int undefined; int *uses = &undefined; __thread int tls;
            __asm__(".globl zero; .type zero, @object; zero = 0; .globl untyped; untyped:");
            static __attribute__((used)) char local; __attribute__((weak)) long weak; float last;"""
        self.compile("d", odd + "int call(void) {}", "-fno-toplevel-reorder")
        self.convert("d.o", "--symtypetab=unindexed")
        expected = {"uses": "* int", "local": "char", "weak": "long int", "last": "float"}
        self.assert_by_number("out", ".symtab", dict(expected, call="() int"))
        self.assertEqual(len(self.sections(self.section("out"))[1]["objects"]), 16)
        options = ["--symtypetab=unindexed", "--no-variables"]
        self.convert("d.o", *options, warning="'tls' has no slot")

    def test_without_any_symbol_table(self):
        self.compile("m", "int main(void) { return 0; }")
        self.call("gcc", "-static", "-o", "prog", "m.o", *OBJECTS)
        self.quietly("ctfconvert", "prog")
        self.call("strip", "prog")
        for found in (self.sound("prog").parent, self.merge("--raw", output="raw").parent):
            for table in (found.symbols, found.variables):
                self.assertEqual({name: repr(table[name]) for name in EXPORTED}, EXPORTED)

    def test_no_variables(self):
        found = self.merge("--no-variables").parent
        self.assertEqual(found.variables, {})
        self.assert_symbols(found, a_static="short int", **EXPORTED)

    def test_external_strings(self):
        self.merge("--no-compress")
        self.assertIn(b"a_call", self.section("lib.so"))
        self.merge("--no-compress", "--external-strings")
        self.assertNotIn(b"a_call", self.section("lib.so"))
        self.call("strip", "lib.so")
        self.assert_symbols(self.sound("lib.so").parent, **EXPORTED)
        self.quietly("ctfmerge", "--raw", "-o", "raw", "lib.so")
        self.assertEqual(repr(self.open("raw").parent.variable("b_call")), "() double")

    def test_compression(self):
        self.compile("d", "".join(f"struct s{n} {{ int m{n}; }} v{n};" for n in range(6000)))
        self.call("gcc", "-shared", "-o", "d.so", "d.o")
        self.quietly("ctfconvert", "--raw", "-o", "packed", "d.so")
        self.quietly("ctfconvert", "--raw", "--no-compress", "-o", "plain", "d.so")
        packed, plain = (self.sections(self.read(file)) for file in ("packed", "plain"))
        self.assertEqual((packed[0], plain[0]), (0xF, 0xE))
        self.assertTrue(packed[1] == plain[1] and len(self.read("plain")) > 2 << 17)

    def test_share_duplicated(self):
        found = self.merge("--share=duplicated")
        self.assertIsNone(found.parent.type("struct only_a"))
        self.assertIsNotNone(found.parent.type("struct both"))
        self.assert_symbols(found.view("a.c"), a_data="struct only_a")

    def test_cu_map(self):
        self.write("map", f"a.c first\n{self.dir}/b.c rest\nc.c rest\n")
        found = self.merge("--cu-map=map")
        clean, rest = self.read("lib.so"), found.children["rest"]
        self.assertEqual([rest.symbol(f"{unit}_clash").size for unit in "bc"], [16, 3])
        self.assertEqual([t.root for t in rest.types if t.key == "struct clash"], [True, False])

        self.write("map", '\ufeff# unit  child\r\n\r\n./a.c\tfirst \r\n"b.c"   "rest"\r\nc.c rest')
        self.merge("--cu-map=map")
        self.assertEqual(self.read("lib.so"), clean)
        command = ["ctfmerge", "--cu-map=map", "-o", "lib.so", *OBJECTS]
        for text, cause in (("a.c\n", "1: expected UNIT CHILD"), ("a.c x\na.c y", "2: .*already")):
            self.write("map", text)
            self.fails(f"map:{cause}", *command)
        self.write("map", "typo.c x")
        self.assertIn("map:1: warning: no unit is named 'typo.c'", self.call(*command).stderr)

    def test_parent_name_and_labels(self):
        found = self.merge("--parent-name=core", "-l", "v1")
        self.assertEqual((found.dicts["core"].label, found.view("b.c").parent_name), ("v1", "core"))
        self.call("ctfmerge", "-L", "TAG", "-o", "lib.so", "a.o", env={"TAG": "v2"})
        self.assertEqual(self.open("lib.so").parent.label, "v2")

    def test_reverse_dimensions(self):
        self.assert_symbols(self.merge("--reverse-dimensions").parent, grid="[3] [2] long int")

    def test_strip_debug(self):
        self.assert_symbols(self.merge("--strip-debug").parent, **EXPORTED)
        self.assertEqual([name for name in self.elf("lib.so").sections if "debug" in name], [])

    def test_a_child_holds_only_what_its_parent_lacks(self):
        self.merge("--raw", "--parent-name=shared_ctf", output="parent")
        source = "struct extra { struct both both; struct clash { short s; } clash; } extra;"
        self.quietly("ctfconvert", self.compile("m", SHARED + source))
        self.quietly("ctfmerge", "-d", "parent", "-o", "m.o")
        self.call("ctfdump", "--check", "-p", "parent", "m.o")
        parent = self.open("parent").parent
        (child,) = self.open("m.o", parent).children.values()
        self.assertEqual(child.parent_name, "shared_ctf")
        self.assertEqual(sorted(t.key for t in child.types), ["struct clash", "struct extra"])
        self.assertIs(child.symbol("extra").member("both").type, parent.type("struct both"))
        self.fails("m.o: is a child of 'shared_ctf'", "ctfmerge", "--raw", "-o", "out", "m.o")
        self.fails(
            "parent, which must not change", "ctfmerge", "-d", "lib.so", "-o", "lib.so", "a.o"
        )


class Kernel(harness.Case):
    def setUp(self):
        super().setUp()
        shared = "struct task { long id; }; struct socket { int port; };"
        core = "struct task init; struct sched { int s; } sched; void _start(void) {}"
        self.compile("core", shared + core)
        self.call("ld", "-o", "vmlinux", "core.o")
        for path, source in {
            "net/tcp-core": "struct socket tcp; struct priv { int a; } priv; struct task *owner;",
            "net/udp": "struct socket udp; struct priv { long b[2]; } priv; int probe(int a) {}",
            "fs/empty": "",
        }.items():
            self.compile(f"modules/{path}", shared + source)
            self.call("ld", "-r", "-o", f"modules/{path}.ko", f"modules/{path}.o")

    def test_the_layout_that_dtrace_reads(self):
        self.quietly("ctfconvert", "--kernel", "-o", "vmlinux.ctfa", "vmlinux", "modules/")
        found = self.sound("vmlinux.ctfa")
        self.assertEqual(list(found.dicts), ["empty", "shared_ctf", "tcp_core", "udp", "vmlinux"])
        self.assertEqual({child.parent_name for child in found.children.values()}, {"shared_ctf"})
        shared = {t.key for t in found.parent.types if t.kind == "struct"}
        self.assertEqual((shared, found.parent.variables), ({"struct task", "struct socket"}, {}))
        self.assertEqual(
            [found.dicts[m].variable("priv").size for m in ("tcp_core", "udp")], [4, 16]
        )
        self.assertEqual(repr(found.dicts["udp"].variable("probe")), "(int) int")
        self.assertEqual(set(found.dicts["vmlinux"].variables), {"init", "sched", "_start"})

        files = ["modules/net/udp.ko", "modules", "vmlinux"]
        self.quietly("ctfconvert", "--kernel", "-j7", "-o", "again", *files)
        self.assertEqual(self.read("again"), self.read("vmlinux.ctfa"))

    def test_mistakes(self):
        command = ["ctfconvert", "--kernel", "-o", "out"]
        self.fails("needs the kernel itself", *command, "modules")
        self.fails("is the input", *command, "-o", "vmlinux", "vmlinux")
        self.write("modules/udp.ko", self.read("modules/net/udp.ko"))
        self.fails("would both be the member 'udp'", *command, "vmlinux", "modules")
        self.compile("narrow", "int x;", "-m32")
        self.call("mv", "narrow.o", "narrow.ko")
        self.fails("narrow.ko: is for another machine", *command, "vmlinux", "narrow.ko")

    def test_a_signed_module_is_not_rewritten(self):
        signed = self.read("modules/net/udp.ko") + b"\1" * 40 + b"~Module signature appended~\n"
        self.write("udp.ko", signed)
        self.fails("udp.ko: is a signed kernel module", "ctfconvert", "udp.ko")
        self.assertIn("not signed", self.call("ctfconvert", "-o", "copy.ko", "udp.ko").stderr)
        self.assertEqual(self.read("udp.ko"), signed)
