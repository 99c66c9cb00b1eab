"""The data model comes from the DWARF, and no encoding is guessed at."""

import struct

from support import sun
from support.builds import Builds
from support.declarations import layout_of
from support.model import SIGNED

NODE = "struct node { char *name; char tag; struct node *next; } head; int main(void) {}"
PACKETS = """struct packet { int len; } first = {1}, last = {2}; static long own[2] = {3};
    long pass(struct packet *p) { return p->len + own[p->len]++; }
    int drop(struct packet *p, int n) { return p->len > n; }"""
PACKET_TYPES = {
    "first": "struct packet",
    "last": "struct packet",
    "own": "[2] long int",
    "pass": "(* struct packet) long int",
    "drop": "(* struct packet, int) int",
}
RELA, REL, CREL = 4, 9, 0x40000014


def held(record):
    return [(name, offset, of.size) for name, offset, of in record.members]


class DataModel(Builds):
    def test_64_bit_code_in_a_32_bit_file(self):
        for cc in ("gcc", "clang"):
            self.call("objcopy", "-O", "elf32-i386", self.link(self.compile("a", NODE, cc=cc)))
            self.fails("pointers of 8 bytes", "ctfconvert", "--strict", "prog")
            found = self.convert("prog", warning="pointers of 8 bytes").parent
            expected = [("name", 0, 8), ("tag", 64, 1), ("next", 128, 8)]
            self.assertEqual(held(found.type("struct node")), expected)

    def test_32_bit_pointers_on_a_64_bit_machine(self):
        found = self.convert(self.compile("a", NODE, "-mx32")).parent
        expected = [("name", 0, 4), ("tag", 32, 1), ("next", 64, 4)]
        self.assertEqual(held(found.type("struct node")), expected)

    def test_16_bit_pointers(self):
        self.compile("a", NODE, "--target=avr", cc="clang")
        self.call("ld.lld", "-e", "0", "-o", "prog", "a.o")
        self.fails("pointers of 2 bytes", "ctfconvert", "--strict", "prog")
        found = self.convert("prog", warning="pointers of 2 bytes").parent
        expected = [("name", 0, 2), ("tag", 16, 1), ("next", 24, 2)]
        self.assertEqual(held(found.type("struct node")), expected)

    def test_the_sign_of_char(self):
        source = "struct s { char plain; signed char delta; } s;"
        for target, flag, names in (
            ("x86_64", "-funsigned-char", ["char", "signed char"]),
            ("aarch64", "-fsigned-char", ["signed char", "signed char"]),
        ):
            self.compile("a", source, f"--target={target}-linux-gnu", flag, cc="clang")
            self.quietly("ctfconvert", "--format=illumos", "a.o")
            plain, delta = (m.type for m in sun.Dict(self.read("a.o")).symbols["s"].members)
            self.assertEqual([plain.name, delta.name], names)
            signs = [bool(each.encoding & SIGNED) for each in (plain, delta)]
            self.assertEqual(signs, [True, True])

    def test_members_in_the_reverse_byte_order(self):
        source = """typedef unsigned short word; enum kind { ONE = 1 };
            struct __attribute__((scalar_storage_order("ORDER-endian"))) header {
                unsigned version : 4, length : 4, service : 8; word id, ports[2];
                unsigned flags : 3, offset : 13; enum kind kind; char last; } header;"""
        self.quietly("ctfconvert", "--strict", self.compile("a", source.replace("ORDER", "little")))
        self.compile("a", source.replace("ORDER", "big"))
        self.fails("reverse byte order", "ctfconvert", "--strict", "a.o")
        header = self.convert("a.o", warning="reverse byte order").parent.type("struct header")
        layout = layout_of(header)
        fields = [layout.get(name) for name in ("version", "length", "flags", "offset")]
        self.assertEqual(fields, [(4, 4), (0, 4), (69, 3), None])
        types = [repr(header.member(name).type) for name in ("id", "ports", "kind", "last")]
        self.assertEqual(types, [*(f"[{size}] unsigned char" for size in (2, 4, 4)), "char"])

    def test_an_enumerator_that_would_read_back_as_negative_is_left_out(self):
        self.compile("a", "enum wide { NONE = -1, ALL = 0xffffffff, MOST = 0x7fffffff } wide;")
        found = self.convert("a.o", warning="ALL of enum wide does not fit").parent
        self.assertEqual(found.type("enum wide").enumerators, [("NONE", -1), ("MOST", 2**31 - 1)])
        self.fails("ALL of enum wide", "ctfconvert", "--strict", "a.o")

    def test_the_references_that_openmp_adds(self):
        source = """double sum(double *cells, int n) { double total = 0;
            #pragma omp parallel for reduction(+ : total)
            for (int i = 0; i < n; i++) total += cells[i];
            return total; }"""
        for cc, level in (("gcc", "-O0"), ("clang", "-O0"), ("clang", "-O2")):
            found = self.convert(self.compile("a", source, "-fopenmp", level, cc=cc)).parent
            self.assert_symbols(found, sum="(* double, int) double")
            self.assertNotIn("unknown", [each.kind for each in found.types])


def leb128(value, signed=False):
    """Always ten bytes, which the encoding allows."""
    value &= (1 << (70 if signed else 64)) - 1
    return bytes(value >> 7 * i & 0x7F | 0x80 * (i < 9) for i in range(10))


def compact(relocations, has_addend):
    """SHT_CREL: a count, then for each the step in offset with flags for what else has changed."""
    flag_bits = 2 + has_addend
    out, last = leb128(len(relocations) << 3 | has_addend << 2), (0, 0, 0, 0)
    for relocation in sorted(relocations):
        step, *changes = (new - old for new, old in zip(relocation, last))
        word = step << flag_bits | sum(1 << i for i, change in enumerate(changes) if change)
        out += bytes([word]) if word < 0x80 else leb128(word)
        out += b"".join(leb128(change, signed=True) for change in changes if change)
        last = relocation
    return out


class Relocations(Builds):
    def rewrite(self, change):
        """Puts the type and content from `change(section, relocations)` in a.o's debug sections."""
        elf, content = self.elf("a.o"), bytearray(self.read("a.o"))
        word, shift = ("Q", 32) if elf.is_64 else ("I", 8)
        for name, section in elf.sections.items():
            if not name.startswith((".rela.debug", ".rel.debug")):
                continue
            layout = f"<2{word}" + word.lower() * (section.type == RELA)
            relocations = [
                (offset, info >> shift, info % (1 << shift), *addend)
                for offset, info, *addend in struct.iter_unpack(layout, elf.content(name))
            ]
            kind, table = change(section, relocations)
            moved = section._replace(type=kind, offset=len(content), size=len(table))
            old, new = (struct.pack(f"<2I4{word}2I2{word}", *each) for each in (section, moved))
            content = content.replace(old, new) + table + bytes(-len(table) % 8)
        self.write("a.o", content)

    def test_compact_relocations(self):
        for machine in ("-m64", "-m32", "-mx32"):
            self.compile("a", PACKETS, machine, "-fno-pic", cc="clang")
            self.rewrite(lambda section, entries: (CREL, compact(entries, section.type == RELA)))
            self.assert_typed(self.convert("a.o").parent, PACKET_TYPES)

    def test_compact_relocations_that_are_cut_short(self):
        self.compile("a", PACKETS)
        self.rewrite(lambda _, entries: (CREL, compact(entries, True)[:-1]))
        self.fails("a.o: .*relocations are cut short", "ctfconvert", "a.o")

    def test_an_unknown_encoding(self):
        self.compile("a", PACKETS)
        self.rewrite(lambda _, entries: (0x60000002, b"APS2"))
        self.fails("a.o: .*relocations are in the unknown encoding", "ctfconvert", "a.o")

    def test_bpf_from_before_clang_13(self):
        def renumber(_, entries):
            old = {2: 1, 3: 10}  # R_BPF_64_64 for ABS64, and R_BPF_64_32 for ABS32
            words = [(offset, symbol << 32 | old[kind]) for offset, symbol, kind in entries]
            return REL, b"".join(struct.pack("<2Q", *each) for each in words)

        self.compile("a", PACKETS, "--target=bpfel", "-O2", "-gdwarf-4", cc="clang")
        self.rewrite(renumber)
        self.assert_typed(self.convert("a.o").parent, PACKET_TYPES)


class Attributes(Builds):
    def test_dwarf_is_stripped_from_before_a_segment_that_is_not_loaded(self):
        source = "int main(void) { int only_in_the_dwarf = 0; return only_in_the_dwarf; }"
        self.compile("a", source, "--target=riscv64-linux-gnu", "-mno-relax", cc="clang")
        script = """PHDRS { text PT_LOAD; spare PT_NULL; } SECTIONS { .text : { *(.text) } :text
            .debug_str 0 : { *(.debug_str) } .riscv.attributes 0 : { *(.riscv.attributes) } }"""
        self.call("ld.lld", "-T", self.write("script", script), "-e", "main", "-o", "prog", "a.o")
        elf, content = self.elf("prog"), bytearray(self.read("prog"))
        section, at = elf.sections[".riscv.attributes"], elf.segment_offsets[1]
        self.assertGreater(section.offset, elf.sections[".debug_str"].offset)
        segment = (0x70000003, 4, section.offset, 0, 0, section.size, 0, 1)  # PT_RISCV_ATTRIBUTES
        struct.pack_into("<2I6Q", content, at, *segment)
        self.write("prog", content)

        self.assert_symbols(self.convert("prog", "--strip-debug").parent, main="() int")
        self.assertNotIn(b"only_in_the_dwarf", self.read("out"))
        offset, size = struct.unpack_from("<8xQ16xQ", self.read("out"), at)
        self.assertEqual(self.read("out")[offset : offset + size], elf.content(".riscv.attributes"))
