"""`ctfdump -c`: the header compiles, and the compilers lay it out as the file says."""

import json
import re

from support import harness
from support.declarations import Declarations
from support.forge import Forge
from support.layout_probe import probe

AWKWARD = """
#include <stdarg.h>
typedef float quad __attribute__((vector_size(16)));
typedef struct { int counter; } atomic, twin;
typedef struct { int hidden; } *handle;
typedef enum { OFF, ON } state;
enum __attribute__((packed)) gear { PARK, DRIVE = 250 };
enum __attribute__((packed)) tilt { DOWN = -300 };
enum wide { FAR = 1L << 40, NEAR = 1 };
enum only_far { FARTHER = 1L << 41 };
struct __attribute__((packed)) wire { char kind; long stamp; short part:9, rest:12; };
struct aligned { char a; int b __attribute__((aligned(64))); } __attribute__((aligned(128)));
struct bits { char a; unsigned b:3, :7, c:2; int :0; _Bool d:1; state e:2; __int128 f:100; };
union over { char a[3]; } __attribute__((aligned(8)));
struct empty {};
struct later;
struct mixed {
    enum gear gear; enum tilt tilt; enum wide wide; enum only_far far; enum { X, Y } axis, other;
    quad speed; _Float128 precise; long double extended; float _Complex phase;
    const struct { int hidden; }; union { struct { char p, q; }; short both; };
    va_list list; struct empty nothing; handle h; atomic one; twin two; int va_start;
    struct later *(*(*table)[3])(struct later *, int (*)(void), ...);
    int (*old)(); char *restrict volatile text; struct wire wires[2][3]; long tail[];
};
struct later { struct aligned a; struct bits b; union over c; };
struct mixed mixed; struct later later;
long strlen(int x) { return x; }
"""


class Header(harness.Case):
    def header(self, file, *flags):
        text = self.quietly("ctfdump", "-c", file)
        self.write("types.h", text)
        for cc in (["gcc", "-Wno-packed-bitfield-compat"], ["clang"]):
            self.quietly(*cc, "-Wall", "-Werror", "-fsyntax-only", *flags, "types.h")
        return text

    def holds(self, file, *flags):
        text = self.header(file, *flags)
        self.write("probe.c", probe(json.loads(self.quietly("ctfdump", "--json", file))))
        for cc in ("gcc", "clang"):
            self.call(cc, "-w", *(["-fsyntax-only", *flags] if flags else []), "probe.c")
            if not flags:
                self.quietly("./a.out")
        return text

    def asserts(self, facts, *flags):
        lines = [f'_Static_assert({fact}, "");' for fact in facts]
        self.write("facts.c", "\n".join(['#include "types.h"', *lines]))
        self.quietly("clang", "-fsyntax-only", *flags, "facts.c")

    def test_awkward_types_in_every_dialect(self):
        self.compile("a", AWKWARD)
        for dialect in ("gnu", "freebsd", "illumos"):
            self.call("ctfconvert", f"--format={dialect}", "-o", dialect, "a.o")
            text = self.holds(dialect)
            self.assertRegex(text, r"struct wire {[^}]*} __attribute__\(\(__packed__\)\);")
            self.assertRegex(text, r"struct aligned {\n\tchar a;\n\tunsigned char __pad\[63\];")
            self.assertIn("typedef enum {\n\tOFF = 0,\n\tON = 1,\n} state;", text)
            self.assertIn("struct later *(*(*table)[3])(struct later *, int (*)(void), ...);", text)

    def test_a_function_is_called_as_it_was_compiled_or_is_left_out(self):
        source = """typedef int quad __attribute__((vector_size(16)));
            struct plain { float x, y, z; }; struct padded { _Alignas(16) float x; float y, z; };
            struct nested { struct padded in[1]; }; struct half { _Float16 h; };
            float plain(struct plain p) { return p.z; }
            float by_pointer(struct padded *p) { return p->z; }
            float padded(struct padded p) { return p.z; }
            struct nested nested(void) { return (struct nested){0}; }
            int half(struct half h) { return 0; } int vector(quad q) { return q[2]; }
            quad result(void) { return (quad){0}; } int wide(_Float128 n) { return n == 5; }
            float (*pointer)(struct padded) = padded;"""
        self.call("ctfconvert", self.compile("a", source, "-O2"))
        result = self.call("ctfdump", "-c", "a.o")
        self.assertRegex(result.stderr, "warning: .* is left out: .*; comments name the others")
        left_out = re.findall(r"/\* (\w+) is left out", result.stdout)
        self.assertEqual(sorted(left_out), "half nested padded result vector wide".split())
        self.write("types.h", result.stdout)
        use = '#include "types.h"\nint main() { struct padded p = {1, 2, 3}; return %s != 6; }'
        self.write("use.c", use % "plain((struct plain){1, 2, 3}) + by_pointer(&p)")
        self.call("gcc", "use.c", "a.o")
        self.call("./a.out")
        self.write("use.c", use % "pointer(p)")
        self.fails("called object .* is not a function", "gcc", "use.c", "a.o")

    def test_gccs_own_ctf(self):
        self.header(self.compile("a", AWKWARD, "-gctf"))

    def test_random_layouts(self):
        self.compile("a", Declarations(1, 120).source)
        for dialect in ("gnu", "illumos"):
            self.quietly("ctfconvert", f"--format={dialect}", "-o", dialect, "a.o")
            self.holds(dialect)

    def test_random_layouts_of_a_32_bit_target(self):
        self.quietly("ctfconvert", self.compile("a", Declarations(2, 120).source, "-m32"))
        self.holds("a.o", "-m32")
        self.fails("for a 32-bit target", "gcc", "-fsyntax-only", "types.h")

    def test_clashing_names_are_kept_apart(self):
        self.compile("a", "typedef int id; struct s { id a; } a; enum e { K } e; static int n;")
        self.compile(
            "b", "typedef long id; union s { id b; } b; enum f { K = 2 } f; static char n[2];"
        )
        self.call("gcc", "-shared", "a.o", "b.o", "-o", "lib")
        self.quietly("ctfconvert", "lib")
        text = self.holds("lib")
        for renamed in ("id___2;", " s___2 {", "K___2 = ", "n___2"):
            self.assertIn(renamed, text)

    def test_names_that_are_not_identifiers(self):
        forge = Forge()
        number = forge.integer()
        names = ["int", "linux", "a b", "a.b", "1st", "a_b___2", "*/ oops", "bool", "bool"]
        members = [(name, number, 32 * index) for index, name in enumerate(names)]
        forge.variable("x\n#error", forge.record("while", 40, [*members, ("*/", number, 256)]))
        self.write("f", forge.build())
        text = self.header("f")
        self.assertIn("struct while___2 {\n\tint int___2;\n\tint linux;\n\tint a_b;\n", text)
        self.assertIn("/* '*\\x2f' cannot be placed at bit 256 */", text)
        self.header("f", "-std=gnu2x")
        older = self.compile("q", "int typeof_unqual;", "-std=gnu17")
        self.assertIn("#define typeof_unqual", self.header(older))

    def test_what_c_cannot_declare_keeps_its_room(self):
        forge = Forge()
        number, absent = forge.integer(), forge.forward("absent")
        odd, void = forge.integer("int24", 3), forge.integer("void", 0)
        row = forge.typedef("row", forge.array(absent, 2))
        call = forge.pointer(forge.function(forge.array(number, 2), void, 0, number))
        members = [("a", absent, 0), ("b", row, 64), ("c", odd, 128), ("d", 0, 160)]
        members += [("e", call, 192), ("f", forge.add("restrict", "", number), 256)]
        members += [("g", forge.enum("big", [("B", 300)], size=1), 288), ("", number, 320)]
        forge.typedef("odd_call", forge.function(forge.slice(call - 1, 1), forge.slice(void, 1)))
        forge.record("s", 48, members)
        lopsided = forge.add("float", "complex", 9, forge.pack("I", 3 << 24))
        forge.record("t", 9, [("z", lopsided, 0)])
        self.write("f", forge.build())
        self.assertIn("unsigned char a[8]; /* its type is incomplete", self.holds("f"))

    def test_invented_names_give_way_to_real_ones(self):
        source = """
        struct plain { char tag; _Alignas(16) int value; int __pad; } plain;
        struct nested { char tag; _Alignas(16) int value;
            union { int __pad; float real; }; } nested;
        struct base { long id; };
        struct derived { struct base; int __unnamed; } derived;
        struct mended { int a$b, a_b; } mended;
        enum { FAR = 1L << 40 } far;
        long __no_enumerators;
        """
        self.call("ctfconvert", self.compile("a", source, "-fms-extensions"))
        self.header("a.o")
        places = {
            "plain, __pad": 20,
            "nested, __pad": 20,
            "derived, __unnamed": 8,
            "mended, a_b": 4,
        }
        facts = [f"__builtin_offsetof(struct {key}) == {at}" for key, at in places.items()]
        self.asserts([*facts, "sizeof __no_enumerators == 8"])

    def test_wide_integers_of_a_32_bit_target(self):
        source = (
            "typedef unsigned _BitInt(128) wide; struct key { char kind; wide value; char last;"
        )
        source += " wide few:9, many:100; char end; } key;"
        self.call("ctfconvert", self.compile("a", source, "-m32", cc="clang"))
        self.header("a.o", "-m32")
        places = {"value": 4, "last": 20}
        facts = [f"__builtin_offsetof(struct key, {key}) == {at}" for key, at in places.items()]
        self.asserts([*facts, "sizeof key.value == 16", "sizeof key == 36"], "-m32")

    def test_an_enumerator_of_unknown_sign_is_left_out(self):
        source = "enum wide { ONE = 1, MASK = -1, FAR = 1LL << 40 } w;"
        self.call("ctfconvert", self.compile("a", source + "enum narrow { LESS = -1 } n;"))
        result = self.call("ctfdump", "-c", "a.o")
        self.assertRegex(result.stderr, "^[^\n]*warning: MASK of .* may be -1 or 4294967295\n$")
        self.assertNotIn("MASK", result.stdout)
        self.write("types.h", result.stdout)
        self.asserts(["sizeof(enum wide) == 8", "ONE == 1", "LESS == -1"])
