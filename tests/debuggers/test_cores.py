"""From a core dump of a stripped program to its values."""

import shutil
import struct

from support.debuggers import DebuggerCase

LIBRARY = """
struct config { long other[3]; };
static struct config unused;
struct state { int grid[2][3]; enum { BELOW = -1, ABOVE = 3 } side : 4; };
struct state state = {{{1, 2, 3}, {4, 5, 6}}, BELOW};
__thread int depth = 7;
static void give_up(int *p) { *p = 1; }
void fail(int *p) { depth = 9; give_up(p); }
"""
PROGRAM = """
#include <errno.h>
#include <stdio.h>
enum colour { RED, GREEN, BLUE, BLACK };
struct config { int port; };
struct request {
    char tag;
    struct config config;
    union { int whole; short half; };
    struct { unsigned low : 3; int sign : 5; enum colour colour : 2; } bits;
} one, *request = &one;
void fail(int *);
int main(void) {
    one = (struct request){'x', {80}, {5}, {5, -3, BLACK}};
    errno = stdout ? 34 : 0;
    fail(0);
}
"""
REQUEST = "{tag = 120 'x', config = {port = 80}, {whole = 5, half = 5}, bits = {%s}}"


class Cores(DebuggerCase):
    def build(self, extra=""):
        self.write("library.c", LIBRARY + extra)
        self.write("prog.c", PROGRAM)
        flags = ["-g", "-Wl,--build-id", "-o"]
        self.call("gcc", "-shared", "-fPIC", *flags, "lib/libx.so", "library.c")
        self.call("gcc", "-rdynamic", *flags, "prog", "prog.c", "-Llib", "-lx", "-Wl,-R$ORIGIN/lib")
        self.quietly("ctfconvert", "prog", "lib/libx.so")

    def setUp(self):
        super().setUp()
        (self.dir / "lib").mkdir()
        self.build()

    def crash(self):
        self.call("strip", "prog", "lib/libx.so")
        self.dump_core("prog")

    def test_gdb_and_lldb_with_libc(self):
        shutil.copy(self.quietly("gcc", "-print-file-name=libc.so.6").strip(), self.dir / "lib")
        self.call("ctfconvert", "lib/libc.so.6")
        self.crash()
        self.fails("ld-linux.*passed over", "ctf2dwarf", "--debug-dir=debug", "core", status=0)
        expected = {
            "*request": REQUEST % "low = 5, sign = -3, colour = BLACK",
            "state": "{grid = {{1, 2, 3}, {4, 5, 6}}, side = BELOW}",
            "depth": "9",
            "errno": "34",
            "stdout->_fileno": "1",
        }
        self.assertEqual(self.values(list(expected), "prog", "core"), list(expected.values()))
        # lldb reads no thread-local from a core, whatever the DWARF.
        asked = [
            "request->bits",
            "request->half",
            "state.grid[1][2]",
            "state.side",
            "stdout->_fileno",
        ]
        printed = self.call(
            *("lldb", "--no-lldbinit", "--batch", "--core", "core", "prog"),
            *("-O", "settings set target.debug-file-search-paths debug"),
            *(word for each in asked for word in ("-o", f"expression {each}")),
        ).stdout
        for value in (r"\(low = 5, sign = -3, colour = BLACK\)", "5", "6", "BELOW", "1"):
            self.assertRegex(printed, rf"\$\d = {value}\n")

        self.quietly("ctf2dwarf", "-o", "libc.debug", "lib/libc.so.6")
        self.verify("libc.debug")
        self.call("ctfconvert", "--raw", "-o", "back", "libc.debug")
        self.quietly("ctfdiff", "-t", "lib/libc.so.6", "back")

    def test_backtraces_keep_the_names_of_minidebuginfo(self):
        self.call("objcopy", "--only-keep-debug", "lib/libx.so", "whole")
        self.call("objcopy", "-S", "-R.comment", "--keep-symbol=give_up", "whole", "names")
        self.call("xz", "names")
        self.crash()
        self.call("objcopy", "--add-section=.gnu_debugdata=names.xz", "lib/libx.so")
        self.call("ctf2dwarf", "--debug-dir=debug", "core")
        printed = self.gdb(["backtrace", "ptype give_up"], "prog", "core")
        self.assertRegex(printed, r"(?s)in give_up .*in fail .*in main .*type = void \(int \*\)")
        convert = ("ctfconvert", "--debug-file=whole", "lib/libx.so")
        self.fails("gdb ignores .gnu_debugdata", *convert, status=0)

    def test_a_file_of_another_build_is_passed_over(self):
        self.crash()
        shutil.copytree(self.dir / "lib", self.dir / f"root{self.dir}/lib")
        self.build("int more;")
        message = "libx.so: is of another build"
        self.fails(message, "ctf2dwarf", "--debug-dir=debug", "core", status=0)
        self.assertEqual(len(list(self.dir.glob("debug/.build-id/*/*"))), 1)
        self.call("ctf2dwarf", "--debug-dir=debug", "--sysroot=root", "core")
        self.assertEqual(len(list(self.dir.glob("debug/.build-id/*/*"))), 2)
        self.fails("core: none of its files", "ctf2dwarf", "--debug-dir=d", "--sysroot=no", "core")

    def test_no_other_program_takes_a_core(self):
        self.crash()
        core = self.read("core")
        self.write("x.c", "int x;")
        self.call("gcc", "-g", "-c", "x.c")
        self.call("ctfconvert", "x.o")
        for content in (core, core[: len(core) // 2]):
            self.write("core", content)
            for command in (
                "ctfconvert core",
                "ctfconvert --debug-file=x.o core",
                "ctfconvert -o core x.o",
                "btfconvert -J core",
                "ctfmerge -o core x.o",
                "ctfmerge --raw -o out core",
            ):
                self.fails("core: is a core dump", *command.split())
            self.fails("core: is a core dump", "ctfdiff", "--abi", "core", "x.o", status=3)
            self.fails("core: is a core dump.*ctf2dwarf", "ctfdump", "core")
            self.call("ctfconvert", ".")
            self.assertEqual(self.read("core"), content)

    def test_a_damaged_core(self):
        self.crash()
        core = self.read("core")
        self.fails("core: is a core dump, which needs", "ctf2dwarf", "-o", "out", "core")
        at = core.index(b"ELIFCORE\0")
        for content, message in (
            (core[: len(core) // 2], "is truncated"),
            (core[:at] + b"XXXX" + core[at + 4 :], "lists no mapped files"),
            (core[: at + 12] + struct.pack("Q", 1 << 62) + core[at + 20 :], "is damaged"),
        ):
            self.write("bad", content)
            self.fails(f"bad: {message}", "ctf2dwarf", "--debug-dir=debug", "bad")

    def test_a_small_core_made_by_hand(self):
        """Its first pages were not dumped. It is also small enough to seed the fuzzer."""
        names = f"{self.dir}/prog (deleted)\0{self.dir}/prog.c\0".encode()
        listing = struct.pack("<8Q", 2, 4096, 4096, 8192, 0, 8192, 12288, 0) + names
        note = struct.pack("<II", 5, len(listing)) + b"ELIFCORE\0\0\0\0" + listing
        header = b"\x7fELF\2\1\1" + bytes(9)
        header += struct.pack("<HHIQQQIHHHHHH", 4, 62, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0)
        self.write("core", header + struct.pack("<II6Q", 4, 0, 120, 0, 0, len(note), 0, 4) + note)
        self.quietly("ctf2dwarf", "--debug-dir=debug", "core")
        self.call("strip", "prog")
        self.assertEqual(self.values(["sizeof one"], "prog"), ["16"])
