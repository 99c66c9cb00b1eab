"""How the programs behave towards files, terminals and typed text."""

import os
import signal

from support import harness

CONTROLS = "\x1b[m\u009b\u202e"
NO_BREAK = "\u00a0"
STOP = """
#include <signal.h>
#include <stdlib.h>
int rename() { return raise(atoi(getenv("SIGNAL"))); }
int renameat2() { return rename(); }
"""


class Manners(harness.Case):
    def setUp(self):
        super().setUp()
        self.compile("a", "struct apple { int pips; } apple; int peel(void) { return apple.pips; }")

    def test_a_value_or_a_name_after_the_options_is_never_a_response_file(self):
        self.quietly("ctfconvert", "-l", "@(#)1.0", "-o", "@b.o", "a.o")
        self.assertEqual(self.open("@b.o").parent.label, "@(#)1.0")
        self.write("options", "-l @inner -- @b.o")
        self.quietly("ctfconvert", "@options")
        self.assertEqual(self.open("@b.o").parent.label, "@inner")

    def test_a_no_break_space_is_a_blank_except_within_a_name(self):
        self.write(f"my{NO_BREAK}file.o", self.read("a.o"))
        self.write("b.o", self.read("a.o"))
        text = "-l~one~a.o~b.o\n--label=two~words\nmy~file.o\n".replace("~", NO_BREAK)
        for encoding in ("utf-8", "utf-16", "utf-16-be"):
            self.write("options", ("\ufeff" * (encoding == "utf-16-be") + text).encode(encoding))
            self.quietly("ctfconvert", "@options")
            for file in ("a.o", "b.o", f"my{NO_BREAK}file.o"):
                self.assertEqual(self.open(file).parent.label, f"two{NO_BREAK}words")
        self.write("twins", f"-l x a.o{NO_BREAK}b.o")
        self.write(f"a.o{NO_BREAK}b.o", "a file that happens to exist")
        self.quietly("ctfconvert", "@twins")
        self.write("options", self.read("options")[:-1])
        self.fails("options: is marked as UTF-16, but is damaged", "ctfconvert", "@options")

    def test_a_map_may_have_no_break_spaces_in_both_roles(self):
        self.write("b.o", self.read(self.compile(f"my{NO_BREAK}b", "struct pear { int x; } b;")))
        self.quietly("ctfconvert", "a.o", "b.o")
        self.write("map", "a.c~first\nmy~b.c second\n".replace("~", NO_BREAK))
        self.quietly(
            "ctfmerge", "--cu-map=map", "--share=duplicated", "--raw", "-o", "out", "a.o", "b.o"
        )
        self.assertEqual(set(self.sound("out").children), {"first", "second"})

    def test_names_cannot_steer_the_terminal(self):
        name = f"marker{CONTROLS}"
        self.compile("e", f"enum wide {{ {'m' * len(name.encode())} = 1LL << 40 }} wide;")
        self.write(name, self.read("e.o").replace(b"m" * len(name.encode()), name.encode()))
        result = self.call("ctfconvert", "-v", "--stats", name)
        for text in (
            result.stdout,
            result.stderr,
            self.call("ctfdump", name + "x", status=1).stderr,
        ):
            self.assertIn(r"marker\x1b[m\xc2\x9b\xe2\x80\xae", text)
            self.assertTrue(text.isascii() and "\x1b" not in text, text)

    def test_statistics_stay_out_of_the_output(self):
        self.quietly("ctfconvert", "--raw", "-o", "plain", "a.o")
        said = self.call(
            "sh", "-c", "ctfconvert --stats --raw -o /dev/stdout a.o | cat >piped"
        ).stderr
        self.assertEqual(self.read("piped"), self.read("plain"))
        self.assertIn("ledger:", said)

    def test_no_signal_leaves_a_temporary_file(self):
        self.call("gcc", "-shared", "-o", "stop.so", self.compile("stop", STOP, "-fPIC"))
        self.quietly("ctfconvert", "-o", "done.o", "a.o")
        self.write("folder/a.o", self.read("a.o"))
        for number in (signal.SIGUSR1, signal.SIGALRM, signal.SIGPWR, signal.SIGRTMAX):
            for command in ("ctfconvert folder/a.o", "ctfdump -u folder/saved done.o"):
                env = {"LD_PRELOAD": self.dir / "stop.so", "SIGNAL": str(int(number))}
                self.call("env", "--default-signal", *command.split(), env=env, status=-number)
                self.assertEqual(os.listdir(self.dir / "folder"), ["a.o"])
                self.assertEqual(self.read("folder/a.o"), self.read("a.o"))

    def test_an_empty_loaded_section_stays_within_the_file(self):
        self.write("m.c", "int main(void) { return 0; }")
        self.call("gcc", "-g", "-O2", "-nostdlib", "-static", "-Wl,-e,main", "-fuse-ld=gold", "m.c")
        self.quietly("ctfconvert", "a.out")
        self.quietly("nm", "a.out")


class Libraries(harness.Case):
    def setUp(self):
        super().setUp()
        self.compile("a", "struct apple { int pips; } apple; int peel(void) { return apple.pips; }")
        self.compile(
            "a-long-member-name", "struct pear { char c; } pear; int weigh(void) { return 0; }"
        )
        self.write("notes.txt", "odd")
        self.write(
            "main.c", "int peel(void), weigh(void); int main(void) { return peel() + weigh(); }"
        )
        self.members = ["a.o", "notes.txt", "a-long-member-name.o"]

    def test_each_member_is_converted_and_the_index_still_holds(self):
        self.quietly("ctfconvert", "-o", "alone.o", "a-long-member-name.o")
        for archiver in (
            ["ar"],
            ["llvm-ar", "--format=bsd"],
            ["env", "SYM64_THRESHOLD=0", "llvm-ar"],
        ):
            (self.dir / "lib.a").unlink(missing_ok=True)
            self.call(*archiver, "rcs", "lib.a", *self.members)
            self.quietly("ctfconvert", "lib.a")
            self.assertEqual(self.quietly("llvm-ar", "t", "lib.a").split(), self.members)
            self.call("sh", "-c", "mkdir -p out && cd out && llvm-ar x ../lib.a")
            self.assertEqual(self.read("out/a-long-member-name.o"), self.read("alone.o"))
            self.assertEqual(self.read("out/notes.txt"), b"odd")
            for linker in ["lld"] + ["bfd"] * ("--format=bsd" not in archiver):
                said = self.call("gcc", f"-fuse-ld={linker}", "main.c", "lib.a").stderr
                self.assertRegex(said, "^(.*'notes.txt' is neither ET_REL nor LLVM bitcode\n)?$")

    def test_a_thin_library_has_its_members_converted_where_they_lie(self):
        self.call("ar", "rcsT", "lib.a", "a.o", "a-long-member-name.o")
        self.fails("thin library", "ctfconvert", "-o", "copy.a", "lib.a")
        self.quietly("ctfconvert", "lib.a")
        self.assert_symbols(self.sound("a.o").parent, apple="struct apple")
        self.assertIn(f" {len(self.read('a.o'))} ", self.quietly("llvm-ar", "tv", "lib.a"))
        self.quietly("gcc", "main.c", "lib.a")

    def test_bare_output_holds_all_members(self):
        self.call("ar", "rcs", "lib.a", *self.members)
        self.quietly("ctfconvert", "--raw", "-o", "out", "lib.a")
        self.assertEqual(
            set(self.sound("out").parent.variables), {"apple", "peel", "pear", "weigh"}
        )

    def test_one_bad_member_leaves_the_library_as_it_was(self):
        self.call("ar", "rcs", "lib.a", "a.o", self.compile("plain", "int i;", "-g0"))
        before = self.read("lib.a")
        self.fails(r"lib.a\(plain.o\): .*no DWARF", "ctfconvert", "lib.a")
        self.assertEqual(self.read("lib.a"), before)
