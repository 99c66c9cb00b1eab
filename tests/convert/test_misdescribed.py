"""What compilers are known to describe wrongly, or in part, comes out right or is reported."""

import re

from support import builds, sun
from support.bpftool import Btf

COUNT = "typedef struct { int value; } count_t; struct tagged { long a; };"
RGB = "struct rgb { char r, g, b; }; struct pair { char a, b; };"


class BitInts(builds.Builds):
    SOURCE = "_BitInt(7) small[2]; struct s { _BitInt(7) a, b : 3; } s;"

    def compile_named(self, name, *flags):
        """Compilers differ in whether the name has the width, so the test gives the name."""
        self.write("a.c", self.SOURCE)
        self.call("clang", "-g", "-S", "-emit-llvm", *flags, "a.c")
        text = re.sub(r'name: "_BitInt[^"]*"', f'name: "{name}"', self.read("a.ll").decode())
        self.call("clang", "-c", *flags, self.write("a.ll", text))

    def test_it_has_its_width(self):
        self.compile_named("_BitInt(7)")
        small = self.convert("a.o", "--strict").parent.symbol("small")
        self.assertEqual((small.size, small.ref.size, small.ref.bits), (2, 1, 7))
        self.assertRegex(self.quietly("ctfdump", "--type=s", "out"), r"_BitInt\(7\) a; ")
        self.quietly("ctfconvert", "--format=freebsd", "a.o")
        self.assertEqual(sun.Dict(self.read("a.o")).symbols["small"].ref.bits, 7)
        self.quietly("ctfmerge", "--format=gnu", "--raw", "-o", "back", "a.o")
        self.assertEqual(repr(self.open("back").parent.variable("small")), "[2] _BitInt(7)")

    def test_its_bits_are_the_last_on_a_big_endian_machine(self):
        self.compile_named("_BitInt(7)", "--target=powerpc64")
        self.quietly("ctfconvert", "a.o")
        self.assertRegex(self.quietly("ctfdump", "-t", "a.o"), r"_BitInt\(7\) .*offset=1 bits=7")

    def test_it_is_bytes_where_the_width_is_not_known_or_cannot_be_held(self):
        for name, option in (("_BitInt", "--format=gnu"), ("_BitInt(7)", "--format=btf")):
            self.compile_named(name)
            said = self.call("ctfconvert", option, "-o", "out", "a.o").stderr
            self.assertIn("is written as 1 plain bytes", said)
            found = Btf(self.dir / "out") if "btf" in option else self.open("out").parent
            a, b = (member.type.resolved() for member in found.type("struct s").members)
            self.assertEqual(
                (repr(a), repr(b), b.ref.encoding), ("[1] unsigned char", "__int8:3", 1)
            )


class Atomics(builds.Builds):
    def test_what_clang_pads_has_its_padded_size(self):
        source = (
            RGB
            + """typedef _Atomic struct rgb cell; struct big { char c[17]; };
            struct nine { char c[9]; }; const cell row[4]; _Atomic struct pair pairs[3];
            _Atomic struct big bigs[2]; _Atomic struct nine nines[2]; cell one;"""
        )
        for cc, *flags in (["clang"], ["clang", "-m32"], ["gcc"]):
            self.compile("a", source, *flags, cc=cc)
            found = self.convert("a.o", warning="Clang pads" if cc == "clang" else "^$").parent
            sizes = {each.name: each.size for each in self.elf("a.o").symbols()}
            for name in ("row", "pairs", "bigs", "nines", "one"):
                self.assertEqual(found.symbol(name).size, sizes[name], (cc, flags, name))

    def test_each_unit_goes_by_its_own_struct(self):
        sources = {
            f"u{n}": f"struct c {{ char c[{n}]; }}; _Atomic struct c a{n}[2];" for n in (2, 3)
        }
        self.link(*self.objects(sources, cc="clang"))
        self.call("ctfconvert", "-j1", "prog")
        self.assertEqual(self.open("prog").view("u3.c").variable("a3").size, 8)


class TypeUnits(builds.Builds):
    def build(self, a, b, *flags):
        self.link(*self.objects({"a": a, "b": b}, "-fdebug-types-section", *flags))

    def test_a_pointer_leads_to_its_own_units_type(self):
        for outer in (
            "struct outer { struct inner *p; }",
            "typedef struct inner inner_t; inner_t mine_X; struct outer { inner_t *p; }",
        ):
            for version in ("-gdwarf-4", "-gdwarf-5"):
                self.build(
                    f"struct inner {{ int narrow; }} ia; {outer.replace('X', 'a')} oa;",
                    f"struct inner {{ long wide, z; }} ib; {outer.replace('X', 'b')} ob;",
                    version,
                )
                found = self.convert("prog")
                held = [found.view(f"{n}.c").variable(f"o{n}").member("p").type for n in "ab"]
                self.assertEqual([each.ref.resolved().size for each in held], [4, 16])

    def test_a_unit_that_does_not_tell_is_a_loss(self):
        outer = "struct outer { struct inner *p; }"
        self.build(
            f"struct inner {{ int i; }} ia; {outer} oa;", f"struct inner {{ long l; }}; {outer} ob;"
        )
        self.convert("prog", warning="does not tell which struct inner")


class ReducedDebugData(builds.Builds):
    def setUp(self):
        super().setUp()
        self.write("count.h", COUNT)
        sources = {
            "main": "struct job { count_t users[2]; struct tagged t; } job; const count_t most;",
            "count": "count_t total; struct tagged t;",
        }
        sources = {name: f'#include "count.h"\n{text}' for name, text in sources.items()}
        self.objects(sources, "-femit-struct-debug-baseonly")

    def test_the_unit_that_describes_a_typedef_completes_it(self):
        self.link("main.o", "count.o")
        self.convert("prog")
        self.call("ctfconvert", "main.o", "count.o")
        self.quietly("ctfmerge", "-o", "prog", "main.o", "count.o")
        for found in map(self.sound, ("out", "prog")):
            sizes = [member.type.size for member in found.parent.type("struct job").members]
            self.assertEqual((sizes, found.parent.symbol("most").size), ([8, 8], 4))
            self.assertEqual(found.children, {})
        self.assertNotIn("__undescribed", self.quietly("ctfdump", "prog"))

    def test_it_is_a_loss_if_none_does_or_several_do(self):
        said = self.call("ctfconvert", "-v", "-o", "out", "main.o").stderr
        self.assertRegex(said, "(?s)count_t is only declared.*struct tagged is only declared")
        self.link("main.o", "count.o", self.compile("other", "typedef long count_t; count_t x;"))
        self.assertIn("count_t is only declared", self.call("ctfconvert", "prog").stderr)
        self.assertNotEqual(self.open("prog").parent.type("count_t").size, 0)
