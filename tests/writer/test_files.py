"""What happens to the user's files: modes, links, odd paths, and every byte that is loaded."""

import os
import pty
import subprocess

from support import harness

SOURCE = "struct s { int x; } v = {7}; static long count; int main() { return v.x - 7 + count; }"


class Files(harness.Case):
    def setUp(self):
        super().setUp()
        self.compile("a", SOURCE, "-fPIC")
        self.call("gcc", "-o", "prog", "a.o")

    def test_an_empty_loaded_section_stays_within_the_file(self):
        self.write("m.c", "int main(void) { return 0; }")
        self.call("gcc", "-g", "-O2", "-nostdlib", "-static", "-Wl,-e,main", "-fuse-ld=gold", "m.c")
        self.quietly("ctfconvert", "a.out")
        self.quietly("nm", "a.out")

    def test_mode_and_links(self):
        (self.dir / "prog").chmod(0o2551)
        (self.dir / "link").symlink_to("prog")
        os.link(self.dir / "prog", self.dir / "hard")
        # A write clears the set-id bits for anyone who lacks this capability.
        as_user = ["setpriv", "--bounding-set=-fsetid"] if os.geteuid() == 0 else []
        self.quietly(*as_user, "ctfconvert", "link")
        self.assertTrue((self.dir / "link").is_symlink())
        self.assertEqual((self.dir / "prog").stat().st_mode & 0o7777, 0o2551)
        self.assertEqual([".ctf" in self.elf(f).sections for f in ("prog", "hard")], [True, False])

    def test_standard_output_is_added_to(self):
        self.quietly("ctfconvert", "prog")
        for command in ("ctfconvert --raw -o", "ctfdump -u"):
            self.quietly("sh", "-c", f"(echo a; {command} /dev/stdout prog; echo z) > log")
            self.assertRegex(self.read("log"), rb"(?s)\Aa\n\xf2\xdf.*z\n\Z")

    def test_a_debug_file_is_not_overwritten(self):
        self.write("debug", self.read("prog"))
        self.fails("is the debug file", "ctfconvert", "--debug-file=debug", "-o", "debug", "prog")

    def test_inputs_that_are_not_elf(self):
        os.mkfifo(self.dir / "fifo")
        self.write("folder/file", "")
        self.write("empty", "")
        self.write("script.so", "GROUP ( libc.so.6 )\n")
        self.write("short", self.read("prog")[:200])
        self.call("clang", "-flto", "-c", "-o", "bitcode", "a.c")
        self.quietly("ctfconvert", "a.o")
        for name, cause in {
            "absent": "No such file",
            "fifo": "is a FIFO",
            "folder": "is a directory",
            "empty": "is empty",
            "script.so": "is text .a linker script",
            "short": "is truncated",
            "bitcode": ".*LLVM bitcode",
        }.items():
            self.fails(f"{name}: {cause}", "ctfconvert", "--strict", name)
            self.fails(f"{name}: {cause}", "ctfmerge", "--raw", "-o", "raw", name)
            self.fails(f"{name}: {cause}", "ctfmerge", "-o", name, "a.o")
            self.fails(f"{name}: {cause}", "ctfdump", name)

    def test_odd_outputs(self):
        os.mkfifo(self.dir / "fifo")
        self.quietly("ctfconvert", "-o", "a.o", "a.o")
        before = self.read("a.o")
        for program in ("ctfconvert", "ctfmerge"):
            self.fails("a.o: .* would overwrite", program, "--raw", "-o", "a.o", "a.o")
            self.fails("is a directory", program, "--raw", "-o", ".", "a.o")
            self.fails("fifo: is a FIFO that nothing reads", program, "--raw", "-o", "fifo", "a.o")
            self.fails("no/out: .*No such file", program, "--raw", "-o", "no/out", "a.o")
        self.assertEqual(self.read("a.o"), before)
        self.quietly("sh", "-c", "ctfconvert --raw -o /dev/stdout a.o | cat > piped")
        self.assertEqual(self.read("piped"), self.section("a.o"))

    def test_a_batch_goes_on_after_a_failure_and_names_each(self):
        self.write("bad.o", self.read("a.o")[:300])
        self.write("notes.txt", "to do")
        for jobs in ("-j1", "-j2"):
            self.write("b.o", self.read("a.o"))
            said = self.call("ctfconvert", jobs, "bad.o", "notes.txt", "b.o", status=1).stderr
            named = sorted(line.split(": ")[1] for line in said.splitlines())
            self.assertEqual(named, ["bad.o", "notes.txt"])
            self.assertIn(".ctf", self.elf("b.o").sections)

    def lint(self, file):
        lines = self.call("eu-elflint", "--gnu-ld", file, status=None).stdout.splitlines()
        return {"".join(c for c in line if not c.isdigit() and c != " ") for line in lines}

    def test_rewriting_keeps_the_file_sound(self):
        self.compile("types", SOURCE, "-fdebug-types-section", "-g3")
        self.compile("narrow", SOURCE, "-m32")
        self.compile("foreign", SOURCE, "--target=powerpc64", cc="clang")
        self.call("ld", "-r", "--build-id", "-o", "module.ko", "a.o")
        programs = {"static": "-static", "lib.so": "-shared", "by-lld": "-fuse-ld=lld"}
        programs |= {"by-gold": "-fuse-ld=gold", "by-mold": "-fuse-ld=mold"}
        for file, flag in programs.items():
            self.call("gcc", flag, "-o", file, "a.o")
        for file in ("a.o", "types.o", "narrow.o", "foreign.o", "module.ko", "prog", *programs):
            for options in ([], ["--format=illumos", "-m"], ["--format=freebsd", "-l7"]):
                with self.subTest(file=file, options=options):
                    self.quietly("ctfconvert", *options, "-o", "out", file)
                    self.assertEqual(self.lint("out") - self.lint(file) - {"Noerrors"}, set())
                    self.assertTrue(self.elf("out").loaded() == self.elf(file).loaded())
                    once = self.read("out")
                    self.quietly("ctfconvert", *options, "out")
                    self.assertTrue(self.read("out") == once)
                    if file in ("a.o", "types.o"):
                        self.quietly("gcc", "-o", "out", "-x", "none", self.write("out.o", once))
                    if file == "a.o" or "." not in file:
                        self.quietly("./out")


class CommandLines(harness.Case):
    def test_help_and_version(self):
        for program in ("ctfconvert", "ctfmerge", "ctfdump", "ctfdiff"):
            self.assertRegex(self.quietly(program, "--help"), f"(?s)^Usage: {program}.*Examples:")
            self.assertRegex(self.quietly(program, "--version"), rf"^{program} \(ctfkit\) \d")

    def test_bad_usage(self):
        for line, cause in {
            "ctfconvert": "no input file",
            "ctfconvert --strikt a": "did you mean '--strict'",
            "ctfconvert --symtype=indexed a": "did you mean '--symtypetab'",
            "ctfconvert -Z a": "unknown option '-Z'",
            "ctfconvert a -o": "needs a value",
            "ctfconvert --raw=1 a": "takes no value",
            "ctfconvert --raw a": "needs -o",
            "ctfconvert -j0 a": "positive number",
            "ctfconvert --format=sun a": "gnu, freebsd, netbsd, illumos or btf",
            "ctfconvert --format=illumos --no-variables a": "is for the gnu format",
            "ctfconvert -o out a b": "one input file",
            "ctfmerge a": "no output file",
            "ctfmerge -d a -w b -o c": "exclude each other",
            "ctfmerge -D label -o c": "needs -d",
            "ctfmerge -c a": "takes SRC and DST",
        }.items():
            self.fails(f"{cause}.*\nTry", *line.split(), status=2)

    def test_progress_shows_on_a_terminal_after_a_second(self):
        """The first file's list of losses fills the terminal, which holds it up."""
        self.compile("a", f"enum e {{ A = 1L << 40, {','.join(f'E{n}' for n in range(9000))} }} e;")
        self.compile("b", "int b;")
        ours, theirs = pty.openpty()
        command = ["ctfconvert", "-j1", "-v", "a.o", "b.o"]
        with subprocess.Popen(command, cwd=self.dir, env=harness.ENVIRONMENT, stderr=theirs):
            os.close(theirs)
            shown = os.read(ours, 1)
            self.call("sleep", "1.1")
            with self.assertRaises(OSError):  # how a terminal ends
                while True:
                    shown += os.read(ours, 1 << 16)
        os.close(ours)
        self.assertTrue(shown.endswith(b"ctfconvert: converting 50%\r\x1b[K"), shown[-100:])
