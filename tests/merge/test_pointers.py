"""libctf finds `T *` by name, as DTrace asks for it. From 2.43 that needs an id above T's.

The reader is linked against the system's libctf, or that under the prefix in CTFKIT_BINUTILS.
"""

import os
from pathlib import Path

from support import harness
from support.builds import Builds

SHARED = """typedef struct { int id; } handle; typedef const handle fixed; enum side { LEFT };
    union cell { long number; char *text; };
    struct node { struct node *next, **link; union cell *cell; handle *owner; fixed *first;
        enum side *side; int *counts; char **names; const volatile short *port; short *plain; };"""
POINTERS = {
    "struct node *": 80,
    "struct node **": 8,
    "union cell *": 8,
    "handle *": 4,
    "fixed *": 4,
    "enum side *": 4,
    "int *": 4,
    "char *": 1,
    "char **": 8,
}
OWN = "struct own {{ struct own *next, **link; {0} a[4]; }} {1}; typedef struct own mine;"
OWN += "mine *{1}_mine; const struct own *{1}_fixed; struct node {1}_node;"
SOURCES = {
    "a": SHARED + OWN.format("short", "a") + "int main(void) {}",
    "b": SHARED + OWN.format("long", "b"),
    "c": SHARED + OWN.format("long", "c"),
}


def libctf_flags():
    if "CTFKIT_BINUTILS" not in os.environ:
        return ["-lctf"]
    prefix = Path(os.environ["CTFKIT_BINUTILS"])
    names = ("ctf-api.h", "libctf.a", "libbfd.a", "libsframe.a")
    header, *libraries = (next(prefix.rglob(name)) for name in names)
    return [f"-I{header.parent}", *libraries, "-liberty", "-lz", "-lzstd", "-ldl"]


class Pointers(Builds):
    def setUp(self):
        super().setUp()
        reader = harness.ROOT / "tests" / "helpers" / "lookup.c"
        self.call("gcc", "-o", "lookup", reader, *libctf_flags())
        self.link(*self.objects(SOURCES))

    def assert_found(self, file, member, own_size):
        expected = {**POINTERS, "struct own *": own_size, "struct own **": 8, "mine *": own_size}
        lines = self.quietly("./lookup", file, member, *expected).splitlines()
        self.assertEqual(lines, [f"{name}: {size}" for name, size in expected.items()])
        # libctf skips the qualifiers in a name.
        qualified = self.quietly(
            "./lookup", file, member, "const struct own *", "const short int *"
        )
        self.assertEqual(qualified, f"struct own *: {own_size}\nshort int *: 2\n")

        # What makes it so for the versions that this run does not have.
        for dictionary in self.open(file).dicts.values():
            ids = {each: number for number, each in enumerate(dictionary.types)}
            early = [t for t in ids if t.kind == "pointer" and ids.get(t.ref, -1) > ids[t]]
            self.assertEqual(early, [])

    def test_in_a_parent_and_its_child(self):
        self.quietly("ctfconvert", "-o", "out", "prog")
        self.quietly("ctfconvert", "a.o", "b.o", "c.o")
        self.quietly("ctfmerge", "-o", "prog", "a.o", "b.o", "c.o")
        self.assert_found("a.o", ".ctf", 24)
        for file in ("out", "prog"):
            self.assert_found(file, ".ctf", 48)
            self.assert_found(file, "a.c", 24)

    def test_in_a_kernels_members(self):
        for source, target in (("a.o", "vmlinux"), ("b.o", "b.ko"), ("c.o", "c.ko")):
            self.write(target, self.read(source))
        self.quietly("ctfconvert", "--kernel", "-o", "out", "vmlinux", "b.ko", "c.ko")
        self.assert_found("out", "vmlinux", 24)
        self.assert_found("out", "b", 48)
