"""Valid DWARF of sorts that only some compilers, linkers and versions write."""

import itertools
import struct

from support import dwarf
from support.builds import Builds
from support.dwarf import END, entry, variable

PAIR = "struct pair { int left; long right; } pair; int sum(struct pair *p) { return p->left; }"

# A function whose origin lies in a partial unit that nothing imports.
UNIMPORTED = """
    .text; .globl scale; .type scale, @function; nop; scale: ret; .size scale, 1
    .section .debug_abbrev
    .byte 1, 0x3c, 1, 0, 0
    .byte 2, 0x24, 0, 3, 8, 0x0b, 0x0b, 0x3e, 0x0b, 0, 0
    .byte 3, 0x2e, 1, 3, 8, 0x49, 0x13, 0x3f, 0x19, 0x27, 0x19, 0, 0
    .byte 4, 0x05, 0, 0x49, 0x13, 0, 0
    .byte 5, 0x11, 1, 3, 8, 0x13, 0x0b, 0, 0
    .byte 6, 0x2e, 0, 0x31, 0x10, 0x11, 1, 0, 0, 0
    .section .debug_info
    .Lpart: .long .Lunit - .Lpart - 4; .short 4; .long 0; .byte 8, 1
    .Lint: .byte 2; .asciz "int"; .byte 4, 5
    .Lscale: .byte 3; .asciz "scale"; .long .Lint - .Lpart
    .byte 4; .long .Lint - .Lpart; .byte 0, 0
    .Lunit: .long .Lend - .Lunit - 4; .short 4; .long 0; .byte 8
    .byte 5; .asciz "a.c"; .byte 12
    .byte 6; .long .Lscale; .quad scale; .byte 0
    .Lend:
"""


class Entries(Builds):
    def test_version_6(self):
        self.compile("a", PAIR, "-gdwarf-5")
        self.convert("a.o")
        content, expected = bytearray(self.read("a.o")), self.section("out")
        content[self.elf("a.o").sections[".debug_info"].offset + 4] = 6
        self.convert(self.write("six.o", content))
        self.assertEqual(self.section("out"), expected)
        content[self.elf("a.o").sections[".debug_info"].offset + 4] = 7
        self.fails("version 7 is not supported", "ctfconvert", self.write("seven.o", content))

    def test_qualifiers_that_no_format_has(self):
        for qualifier, *rest in (("ptrauth", 1), ("immutable",), ("future qualifier",)):
            entries = [
                entry("pointer", "int", label="pointer"),
                entry(qualifier, "pointer", *rest, label="qualified"),
                entry("const", "qualified", label="const"),
                entry("struct", "ops", 8, label="ops"),
                entry("member", "open", "const", 0),
                END,
                variable("ops", "ops", 8),
            ]
            self.assemble("a", dwarf.unit(entries))
            member = self.convert("a.o").parent.type("struct ops").members[0]
            self.assertEqual(repr(member.type), "const * int")
            self.quietly("ctfconvert", "--format=btf", "a.o")
            self.quietly("ctfdump", "--check", "--strict", "a.o")

    def test_an_unknown_type_with_a_size_is_no_qualifier(self):
        entries = [entry("future type", "int", 16, label="new"), variable("v", "new", 16)]
        found = self.convert(self.assemble("a", dwarf.unit(entries)), warning="16 plain bytes")
        self.assert_symbols(found.parent, v="[16] unsigned char")

    def test_void_as_a_base_type(self):
        for size, encoding in ((0, 5), (1, 8)):
            entries = [
                entry("base", "void", size, encoding, label="void"),
                entry("pointer", "void", label="named"),
                entry("void pointer", label="plain"),
                variable("a", "named", 8),
                variable("b", "plain", 8),
            ]
            found = self.convert(self.assemble("a", dwarf.unit(entries))).parent
            self.assertIs(found.symbol("a"), found.symbol("b"))
            self.assert_symbols(found, a="* void")

    def test_bit_fields_beyond_32_bits_of_offset(self):
        source = "struct arena { char bytes[1UL << 30]; unsigned state : 3, owner : 5; } *arena;"
        for target in ("x86_64", "s390x"):
            self.compile("a", source, f"--target={target}-linux-gnu", "-gdwarf-3", cc="clang")
            members = self.convert("a.o").parent.type("struct arena").members
            self.assertEqual([each.offset for each in members], [0, 1 << 33, (1 << 33) + 3])

    def test_an_origin_in_a_unit_that_nothing_imports(self):
        self.call("ld", "-e", "scale", "-o", "prog", self.assemble("a", UNIMPORTED))
        self.assert_typed(self.convert("prog").parent, {"scale": "(int) int"})

    def test_other_languages_that_call_themselves_c(self):
        self.compile("main", "int main(void) {}")
        self.compile("other", "long runtime;", "-S", "-emit-llvm", cc="clang")
        text = self.read("other.o").decode()
        producer = text.split('producer: "')[1].split('"')[0]
        for name in ("zig 0.15.2", "odin", "c3c", "TinyGo", "zigzag C 1.0"):
            self.call("clang", "-c", self.write("other.ll", text.replace(producer, name)))
            found = self.convert(self.link("main.o", "other.o")).parent
            self.assert_symbols(found, main="() int", runtime="long int" if " C " in name else None)


class UnknownRelocations(Builds):
    def spoil(self, picks):
        """Gives an unknown type to the relocations in .debug_info that `picks` picks."""
        elf, content = self.elf("a.o"), bytearray(self.read("a.o"))
        table, symbols, count = elf.sections[".rela.debug_info"], elf.symbols(), 0
        for at in range(table.offset, table.offset + table.size, 24):
            offset, _, number = struct.unpack_from("<QII", content, at)
            if picks(offset, symbols[number]):
                struct.pack_into("<I", content, at + 8, 200)
                count += 1
        self.assertGreater(count, 0)
        self.write("a.o", content)

    def test_in_an_attribute_that_is_not_read(self):
        source = "void use(int *); int far; int call(void) { use(&far); return 1; }"
        self.compile("a", source, "-O2", "-fno-pic")
        self.convert("a.o")
        expected = self.section("out")
        # The first is the variable's own location, and the second the argument at the call site.
        uses = itertools.count()
        self.spoil(lambda _, symbol: symbol.name == "far" and next(uses))
        self.convert("a.o")
        self.assertEqual(self.section("out"), expected)

    def test_in_a_location_the_address_is_not_guessed(self):
        self.compile("a", "int first = 1; long second = 2;")
        self.spoil(lambda _, symbol: symbol.name == "second")
        self.assert_typed(self.convert("a.o").parent, {"first": "int", "second": "long int"})

    def test_in_a_value_that_is_needed(self):
        for picks in (lambda offset, _: offset < 12, lambda offset, _: offset > 40):
            self.compile("a", PAIR)
            self.spoil(picks)
            self.fails("a.o: .debug_info: relocation type 200 of machine 62", "ctfconvert", "a.o")


class Files(Builds):
    def test_dwarf_that_compresses_thousands_of_times(self):
        records = "".join(
            f"struct record{i} {{ int a, b, c, d, e, f, g, h; }};" for i in range(1500)
        )
        self.compile("a", records, "-fno-eliminate-unused-debug-types")
        self.call("ld", "-shared", "--compress-debug-sections=zstd", "-o", "lib", *["a.o"] * 640)
        packed = self.section("lib", ".debug_info")
        self.assertGreater(struct.unpack_from("<8xQ", packed)[0], max(64 << 20, 1000 * len(packed)))
        self.quietly("ctfconvert", "lib")
        self.assertEqual(self.sound("lib").parent.type("struct record1499").size, 32)

    def test_split_dwarf_beside_the_file_that_a_link_leads_to(self):
        (self.dir / "link").symlink_to("opt/tool")
        for package in (["llvm-dwp", "-o", "opt/tool.dwp", "a.dwo"], ["cp", "a.dwo", "opt"]):
            self.call("sh", "-c", "rm -rf opt; mkdir opt")
            self.compile("a", PAIR + "int main(void) {}", "-gsplit-dwarf", cc="clang")
            self.call("clang", "-o", "opt/tool", "a.o")
            self.call(*package)
            (self.dir / "a.dwo").unlink()
            self.assert_symbols(self.convert("link").parent, pair="struct pair")

    def test_a_fat_lto_object_still_links_without_its_dwarf(self):
        self.compile("a", PAIR + "int main(void) {}", "-O2", "-flto", "-ffat-lto-objects")
        self.quietly("ctfconvert", "--strip-debug", "a.o")
        self.assertNotIn(".debug_info", self.elf("a.o").sections)
        self.quietly("gcc", "-O2", "-flto", "a.o")

    def test_a_thin_library_that_holds_an_ordinary_one(self):
        objects = self.objects({name: f"struct {name} {{ long n; }} {name};" for name in "abc"})
        self.compile("main", "extern long a, b, c; int main(void) { return a + b + c; }")
        self.call("ar", "rcs", "inner.a", *objects[:2])
        self.call("ar", "rcsT", "thin.a", "inner.a", objects[2])
        self.quietly("ctfconvert", "--raw", "-o", "all.ctf", "thin.a")
        self.assertEqual(set(self.sound("all.ctf").parent.variables), set("abc"))
        self.quietly("ctfconvert", "thin.a")
        for linker in ("bfd", "gold"):
            self.quietly("gcc", f"-fuse-ld={linker}", "-o", "prog", "main.o", "thin.a")
        self.quietly("ctfmerge", "-m", "-o", "prog", "thin.a")
        self.assertEqual(set(self.sound("prog").parent.variables), {*"abc", "main"})

        self.call("ar", "d", "inner.a", "a.o")
        self.fails("thin.a: inner.a has changed since it was added", "ctfconvert", "thin.a")
