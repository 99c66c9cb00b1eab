"""What Linux 7, pahole 1.32 and current compilers add to BTF."""

import re
import struct

from support import bpftool, dwarf, harness
from support.dwarf import END, entry
from support.forge import BtfForge

ALL = "--btf_features=default,global_var"
ARENA = """
void *take(void *map, const int *hint) { return map; } void *other(void *map, const int *hint) {}
__asm__(".section .BTF_ids, \\"a\\"; .macro id name, flags;"
        ".type \\\\name, @object; \\\\name: .long 0, \\\\flags; .endm;"
        "id __BTF_ID__set8__arena, 1; id __BTF_ID__func__take__1, 1 << 13 | 1 << 15;"
        ".size __BTF_ID__set8__arena, 16; .text");
"""
OPTIMISED = """
#define LOCAL static __attribute__((noinline))
long sink(long); struct big { long a, b, c; };
LOCAL long cut(long a, long b, long c) { return sink(a) + sink(b) + sink(c); }
LOCAL long promoted(long b, struct big *s) { return s->b * 3 + sink(b); }
static long stub(struct big *unused) { return 0; } long (*hook)(struct big *) = stub;
LOCAL __attribute__((used)) long kept(long a, long unused) { return sink(a) + 1; }
long f(long a, long b, struct big *s)
    { return cut(a, 7, b) + cut(b, 7, a) + promoted(a, s) + promoted(b, s + 1) + kept(a, b); }
"""


def with_layout(forge, newer=b""):
    """The long header, and a table in which kind 30 has a word, and two for each entry."""
    once, each = {1: 4, 3: 12, 14: 4, 17: 4, 30: 4}, {4: 12, 5: 12, 6: 8, 13: 8, 30: 8}
    table = b"".join(bytes([once.get(kind, 0), each.get(kind, 0), 0, 0]) for kind in range(31))
    types = newer + forge.types
    places = (0, len(types), len(types + table), len(forge.strings), len(types), len(table))
    return struct.pack("<HBB7I", 0xEB9F, 1, 0, 32, *places) + types + table + forge.strings


class Today(harness.Case):
    def btf(self, file, *options, output="out", base=()):
        bases = [f"--btf_base={each}" for each in base]
        self.quietly("btfconvert", f"--btf_encode_detached={output}", *bases, *options, file)
        self.quietly("ctfdump", "--check", *(f"-p{each}" for each in base), output)
        return output

    def read_back(self, file, *options):
        return bpftool.Btf(self.dir / self.btf(file, *options))

    def structs(self, file, *bases):
        lines = self.quietly("ctfdump", "-t", *(f"-p{each}" for each in bases), file).splitlines()
        return [line.split("'")[1] for line in lines if "] STRUCT" in line]

    def test_arena_pointers_get_an_attribute_only_on_request(self):
        def declarations(*options):
            self.btf("a.o", ALL, *options)
            return self.quietly("ctfdump", "--symbol=take", "--symbol=other", "out")

        self.compile("a", ARENA)
        self.assertNotIn("address_space", declarations())
        text, arena = declarations("--btf_features=attributes"), "__attribute__((address_space(1)))"
        self.assertIn(f"void {arena} *take(void *map, const int {arena} *hint);", text)
        self.assertIn("void *other(void *map, const int *hint);", text)

    def test_an_attribute_is_not_a_tag(self):
        for flag in (False, True):
            forge = BtfForge()
            tag = forge.add("TYPE_TAG", "address_space(1)", forge.integer(), flag=flag)
            forge.add("DECL_TAG", "x", forge.add("TYPEDEF", "t", forge.add("PTR", "", tag)), -1)
            self.write(f"in{flag}", forge.build())
            self.quietly("ctfdump", "--check", f"in{flag}")
            self.quietly("ctfmerge", "--strict", "--raw", "-o", "out", f"in{flag}")
            self.assertIn(struct.pack("<I", flag << 31 | 18 << 24), self.read("out"))
            self.quietly("ctfdiff", f"in{flag}", "out")
        self.assertIn("address_space", self.call("ctfdiff", "inFalse", "out", status=1).stdout)

    def test_the_layout_table_is_written_on_request_and_only_in_a_base(self):
        self.compile("a", "int f(void) {}")
        self.assertEqual(self.read(self.btf("a.o"))[4], 24)
        written = self.read(self.btf("a.o", "--btf_features_strict=layout", output="base"))
        size, _, types, strings, _, offset, length = struct.unpack_from("<7I", written, 4)
        self.assertEqual((size, offset, length, strings), (32, types, 80, types + 80))
        rows = [tuple(written[32 + offset + 4 * kind :][:4]) for kind in (1, 3, 4, 13)]
        self.assertEqual(rows, [(4, 0, 0, 0), (12, 0, 0, 0), (0, 12, 0, 0), (0, 8, 0, 0)])
        self.assertEqual(self.read(self.btf("a.o", "--btf_features=layout", base=["base"]))[4], 24)

    def test_a_newer_kind_is_stepped_over_and_keeps_its_id(self):
        newer = struct.pack("<8I", 0, 30 << 24 | 2, 0, *[7] * 5)
        base = BtfForge()
        base.last = 1
        base.add("TYPEDEF", "t", base.integer())
        split = BtfForge(base=base)
        split.types += newer
        split.add("TYPEDEF", "u", base.last)
        self.write("base", with_layout(base, newer))
        self.write("split", split.build())
        self.assertIn("typedef t u;", self.quietly("ctfdump", "-pbase", "--type=u", "split"))
        self.assertIn("[1] UNKNOWN '(anon)' kind=30 vlen=2", self.quietly("ctfdump", "-t", "base"))
        self.fails("does not know the kind 30", "ctfdump", "--check", "base")
        self.fails("newer than this", "ctfmerge", "--strict", "--raw", "-o", "out", "base")

    def test_a_count_has_24_bits(self):
        forge = BtfForge()
        forge.listing("ENUM", "e", 4, *((f"E{n}", n) for n in range(70000)))
        self.write("in", forge.build())
        self.assertIn("E69999 = 69999", self.quietly("ctfdump", "--type=enum e", "in"))
        self.assertIn("before Linux 7.2", self.call("ctfdump", "--check", "in").stderr)

    def test_the_tags_of_gcc(self):
        entries = [
            entry("annotation", "btf_type_tag", "a", label="a"),
            entry("chained annotation", "btf_type_tag", "b", "a", label="b"),
            entry("annotation", "btf_decl_tag", "d", label="d"),
            entry("tagged pointer", "int", "b", label="p"),
            entry("struct", "s", 16, label="s"),
            entry("member", "first", "int", 0),
            entry("tagged member", "second", "p", 8, "d"),
            END,
            ".comm v, 16; " + entry("tagged variable", "v", "s", "d"),
            entry("declaration", "w", "int", label="w"),
            ".comm w, 4; " + entry("tagged definition", "w", "w", "d"),
        ]
        self.write("a.s", dwarf.unit(entries))
        self.call("gcc", "-c", "a.s")
        found = self.read_back("a.o", ALL, "--strict")
        outer = found.type("struct s").member("second").type.ref
        self.assertEqual((outer.name, outer.ref.name, repr(outer.ref.ref)), ("b", "a", "int"))
        self.assertEqual(found.declaration_tags, {("d", "s", 1), ("d", "v", -1), ("d", "w", -1)})
        entries[0] = entry("chained annotation", "btf_type_tag", "a", "b", label="a")
        self.write("a.s", dwarf.unit(entries))
        self.call("gcc", "-c", "a.s")
        self.fails("form a cycle", "btfconvert", "-J", "a.o")

    def test_a_static_is_listed_unless_the_compiler_may_have_changed_it(self):
        for cc in ("gcc", "clang"):
            found = self.read_back(self.compile("a", OPTIMISED, "-O3", cc=cc))
            self.assertEqual(set(found.symbols), {"f", "stub", "kept"}, cc)

    def test_a_true_signature_has_the_parameters_that_arrive(self):
        found = self.read_back(self.compile("a", OPTIMISED, "-O2"), "--btf_features=true_signature")
        self.assertEqual(set(found.symbols), {"f", "stub", "kept", "cut.constprop.0"})
        self.assertEqual(found.parameter_names("cut.constprop.0"), ["a", "c"])

    def test_a_packed_struct_travels_on_the_stack_at_any_depth(self):
        source = """struct __attribute__((packed)) p { char c; float f; };
            struct inner { struct p p[1]; }; union either { struct p p; long l; };
            struct __attribute__((packed)) even { int a, b; };
            int nested(struct inner v, int x) {} int in_union(union either v, int x) {}
            int plain(struct even v, int x) {}"""
        self.assertEqual(set(self.read_back(self.compile("a", source)).symbols), {"plain"})

    def test_other_small_structs_that_travel_on_the_stack(self):
        source = """struct wide { long double d; }; int wide(struct wide v, int x) {}
            struct __attribute__((packed)) p { short s; char c; };
            struct one { struct p p[1]; }; int one(struct one v, int x) { return x; }
            struct two { struct p p[2]; }; int two(struct two v, int x) { return x; }"""
        for cc, listed in (("gcc", {"one", "two"}), ("clang", {"one"})):
            self.assertEqual(set(self.read_back(self.compile("a", source, cc=cc)).symbols), listed)

    def test_a_member_that_gcc_wrote_as_void_is_a_loss_in_ctf_too(self):
        forge = BtfForge()
        forge.listing("STRUCT", "s", 8, ("n", forge.integer(), 0), ("v", 0, 32))
        self.write("in", forge.build())
        said = self.call("ctfmerge", "--format=gnu", "--raw", "-o", "out", "in").stderr
        self.assertIn("v of struct s is void", said)
        self.assertEqual(self.sound("out").parent.type("struct s").size, 8)

    def test_an_integer_with_more_bits_than_a_record_can_count(self):
        for size in (8192, 0x9000010):
            forge = BtfForge()
            forge.integer("huge", size, bits=128)
            self.write("in", forge.build())
            self.call("sh", "-c", "timeout 5 ctfmerge --format=btf --raw -o out in")
            self.quietly("ctfdump", "--check", "out")

    def test_pahole_finds_its_modules_types_in_our_base(self):
        shared = "struct name { const char text[8]; volatile const int n; };"
        shared += "struct f { struct name *n; };"
        self.btf(self.compile("k", shared + "int k(struct f *f) {}"), output="base")
        module = self.compile("m", shared + "int m(struct f *f) {}")
        self.quietly("pahole", "--btf_base=base", "--btf_encode_detached=split", module)
        self.assertEqual(self.structs("split", "base"), [])

    def test_a_module_shares_the_bases_arrays_and_function_types(self):
        text = "struct %s { int (*f)(char *, long); long *all[3]; const char c[2][2]; } *v;"
        self.btf(self.compile("k", text % "other"), output="base")
        self.btf(self.compile("m", text % "own"), base=["base"])
        listing = self.quietly("ctfdump", "-t", "-pbase", "out")
        self.assertEqual(re.findall(r"^\[\d+\] (\w+)", listing, re.MULTILINE), ["STRUCT"])

    def test_a_module_follows_its_base_and_keeps_its_own_dimensions(self):
        shared = "struct s { unsigned long a[2][3]; double d; };"
        module = self.compile(
            "m", shared + "struct own { struct s s; int b[5][7]; } own;", cc="clang"
        )
        self.compile("k", shared + "struct s s;")
        for producer in (
            ["pahole", "--btf_encode_detached=base"],
            ["btfconvert", "--btf_encode_detached=base"],
            ["ctfconvert", "--format=btf", "--raw", "-o", "base"],
        ):
            self.quietly(*producer, "k.o")
            self.btf(module, ALL, base=["base"])
            self.assertEqual(self.structs("out", "base"), ["own"], producer)
            self.assertIn("b[5][7]", self.quietly("ctfdump", "-pbase", "--type=own", "out"))

    def test_split_btf_knows_its_base(self):
        for name, members in (("base", "int a; long b;"), ("other", "long a; int b;")):
            self.btf(self.compile("k", f"struct s {{ {members} }} s;"), output=name)
        self.btf(self.compile("m", "struct own { long x; } own;"), base=["base"])
        self.fails("parent with other types", "ctfdump", "-pother", "--type=own", "out")

    def test_a_base_may_be_split(self):
        texts = [
            "struct a { int x; } a;",
            "struct b { struct a a; } b;",
            "struct c { struct b b; } c;",
        ]
        for count, name in enumerate("abc"):
            self.btf(
                self.compile(name, "".join(texts[: count + 1])), output=name, base="ab"[:count]
            )
        self.assertEqual(self.structs("c", "a", "b"), ["c"])
        self.assertIn("int x;", self.quietly("ctfdump", "-pa", "-pb", "--expand", "--type=c", "c"))
        self.fails("name its own base before it", "ctfdump", "-pb", "c")
        self.fails(
            "a: is the base",
            "btfconvert",
            "--btf_base=a",
            "--btf_base=b",
            "--btf_encode_detached=a",
            "c.o",
        )
        self.quietly("btfconvert", "-J", "--btf_features=distilled_base", "--btf_base=a", "b.o")
        self.btf("c.o", base=["b.o"])
        self.assertNotIn("b.o", self.quietly("ctfdump", "-pb.o", "--type=struct c", "out"))

    def test_a_distilled_base_names_nothing_ambiguous(self):
        one = "struct r { int id, flags; } first;"
        objects = [self.compile("a", one), self.compile("b", "struct r { char c[8]; } second;")]
        self.call("ld", "-e0", "-o", "k", *objects)
        self.quietly("btfconvert", "-J", "k")
        self.compile("m", one + "struct q { struct r head; } q;")
        self.quietly("btfconvert", "-J", "--btf_features=distilled_base", "--btf_base=k", "m.o")
        self.assertIn("int flags;", self.quietly("ctfdump", "-pk", "--expand", "--type=q", "m.o"))

    def test_a_forward_does_not_become_a_functions_own_struct(self):
        self.compile("a", "struct n *head; void f(void) { struct n { int scratch; } n; }")
        self.quietly("ctfconvert", "--format=btf", "a.o")
        self.quietly("ctfmerge", "--raw", "-o", "out", "a.o")
        self.assertEqual(bpftool.Btf(self.dir / "out").symbols["head"].ref.kind, "forward")

    def test_a_bpf_object_keeps_its_own_btf(self):
        self.compile("a", "int f(int a) { return a; }", "--target=bpf", "-O2", cc="clang")
        before = self.read("a.o")
        for command in (["btfconvert", "-J"], ["ctfconvert", "--format=btf"]):
            self.fails("a.o: is a BPF object", *command, "a.o")
        self.assertEqual(self.read("a.o"), before)
        self.quietly("ctfconvert", "--format=gnu", "a.o")
        self.quietly(bpftool.PROGRAM, "gen", "object", "linked.o", "a.o")

    def test_the_compilers_own_btf_serves_without_dwarf(self):
        shared = "struct s { char a[1][4]; };"
        per_cpu = (
            '__attribute__((section(".data..percpu"))) struct s mine = {{"a"}}; int usual = 1;'
        )
        for name, text in (
            ("a", per_cpu + "int f(struct s *p) {}"),
            ("b", "int g(struct s *q) {}"),
        ):
            self.call("gcc", "-gbtf", "-c", self.write(f"{name}.c", shared + text))
        self.call("ld", "-e0", "--unique=.data..percpu", "-o", "k", "a.o", "b.o")
        found = self.read_back("k")
        self.assertEqual((set(found.symbols), self.structs("out")), ({"f", "g", "mine"}, ["s"]))
        self.assertEqual(found.sections, {".data..percpu": [("mine", 0, 4)]})
        self.assertEqual(repr(found.type("struct s").members[0].type), "[1] [4] char")
        self.assertNotIn(".debug_info", self.elf("k").sections)

    def test_the_header_of_a_32_bit_kernel_compiles_for_bpf(self):
        self.btf(self.compile("k", "struct task { struct task *up; long state; } t;", "-m32"))
        self.write("vmlinux.h", self.quietly("ctfdump", "-c", "--preserve-access-index", "out"))
        self.compile(
            "p",
            '#include "vmlinux.h"\nint f(struct task *t) { return t->up->state; }'
            '_Static_assert(sizeof ((struct task *)0)->state == 4, "");',
            "--target=bpf",
            cc="clang",
        )

    def test_the_header_reaches_into_a_struct_that_is_embedded_by_tag(self):
        source = """struct head { char c; enum { A } users; }; typedef struct { long t; } tail;
            struct file { struct head; tail; } file;"""
        self.btf(self.compile("k", source, "-fms-extensions"))
        self.write("types.h", self.quietly("ctfdump", "-c", "out"))
        facts = "__builtin_offsetof(struct file, users) + __builtin_offsetof(struct file, t) == 12"
        self.compile("p", f'#include "types.h"\n_Static_assert({facts}, "");')
