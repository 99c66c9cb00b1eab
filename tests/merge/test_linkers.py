"""Programs built with each linker, as other people's readers see them."""

from support import harness

COMMON = """
#include <stdio.h>
typedef struct { unsigned ready:1; int delta:5; } flags;
enum colour { RED, GREEN = 5 };
struct shape { long id; flags state; enum colour colour; struct shape *next; short grid[2][2]; };
struct out { struct in *pointer; };
"""
MAIN = """
struct in { char small; }; struct holder { struct in value; char after; };
struct out first; struct holder first_holder; struct shape shape;
long measure(const struct shape *, int);
int main(void) { printf("%ld\\n", measure(&shape, 41)); }
"""
OTHER = """
struct in { long big[3]; }; struct holder { struct in value; char after; };
struct out second; struct holder second_holder;
long measure(const struct shape *of, int by) { return of->id + by + 1; }
"""
SIGNATURE = "(* const struct shape, int) long int"


class Linkers(harness.Case):
    def objects(self, *flags):
        return [self.compile(n, COMMON + s, *flags) for n, s in (("a", MAIN), ("b", OTHER))]

    def assert_exact(self, file):
        found = self.sound(file)
        for unit, name, size in (("a.c", "first", 1), ("b.c", "second", 24)):
            view = found.view(unit)
            self.assertEqual(view.variable(name).member("pointer").type.ref.size, size)
            holder = view.variable(f"{name}_holder")
            self.assertEqual(holder.member("value").type.size, size)
            self.assertEqual(holder.member("after").offset, size * 8)
            self.assertEqual(repr(view.variable("measure")), SIGNATURE)
        self.assertEqual(len(found.children), 1)
        self.assertEqual(self.quietly(f"./{file}"), "42\n")

    def test_each_linker(self):
        objects = self.objects()
        self.quietly("ctfconvert", "--exclude-from-link", *objects)
        for linker in ("bfd", "gold", "lld", "mold"):
            self.quietly("gcc", f"-fuse-ld={linker}", "-o", linker, *objects)
            self.assertNotIn(".ctf", self.elf(linker).sections)
            self.quietly("ctfmerge", "-o", linker, *objects)
            self.assert_exact(linker)

    def test_concatenated_sections_are_repaired(self):
        for flags in ([], ["-gctf"]):
            objects = self.objects(*flags)
            if not flags:
                self.quietly("ctfconvert", *objects)
            for linker in ("gold", "lld", "mold"):
                self.quietly("gcc", f"-fuse-ld={linker}", "-o", linker, *objects)
                self.fails("concatenated", "ctfdump", "--check", "--strict", linker)
                self.quietly("ctfmerge", "-o", linker)
                self.assert_exact(linker)

    def test_gnu_ld_merges_our_objects_without_a_warning(self):
        sources = sorted(harness.CASES.glob("*/main.c"))
        objects = self.objects()
        for source in sources:
            if "many" not in source.parent.name and "lto" not in source.parent.name:
                objects.append(f"{source.parent.name}.o")
                self.call("gcc", "-g", "-c", "-o", objects[-1], source)
        self.call("ctfconvert", *objects)
        self.quietly("gcc", "-rdynamic", "-zmuldefs", "-Wl,--defsym=bare_stub=0", *objects)
        found = self.open("a.out").parent
        self.assert_symbols(found, measure=SIGNATURE, valve="struct valve", shape="struct shape")

    def test_readers_before_and_after_strip(self):
        self.compile("a", COMMON + MAIN)
        self.compile("b", COMMON + OTHER.split("\n")[3])
        self.call("gcc", "-rdynamic", "-o", "prog", "a.o", "b.o")
        self.quietly("ctfconvert", "prog")
        self.call("strip", "-g", "-o", "without-dwarf", "prog")
        self.call("strip", "-o", "stripped", "prog")
        for file in ("prog", "without-dwarf", "stripped"):
            for dump in (["readelf", "--ctf=.ctf"], ["objdump", "--ctf"]):
                text = self.quietly(*dump, file)
                self.assertRegex(
                    text, r"measure -> .* long int \(\*\) \(const struct shape \*, int\)"
                )
                self.assertRegex(text, r"shape -> .* struct shape \(size 0x20\)")
                self.assertRegex(text, r"\[0x1\] delta: .* int:5")
            self.assert_symbols(self.sound(file).parent, measure=SIGNATURE, shape="struct shape")
            if file == "prog":
                continue  # these two prefer DWARF
            text = self.quietly("abidw", "--ctf", file)
            self.assertRegex(text, "<class-decl name='shape'[^>]* size-in-bits='256'")
            self.assertRegex(text, "<function-decl name='measure'")
            commands = ["-ex", "ptype struct shape", "-ex", "whatis shape", "-ex", "ptype flags"]
            text = self.quietly("gdb", "-nx", "-batch", *commands, "-ex", "whatis measure", file)
            for line in ("struct shape *next;", "short grid[2][2];", "type = struct shape\n"):
                self.assertIn(line, text.replace("short int", "short"))
            self.assertRegex(
                text, r"(?s)int delta : 5;.*type = long.* \(const struct shape \*, int\)"
            )
