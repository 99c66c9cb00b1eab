"""The command lines of FreeBSD's, NetBSD's and illumos's builds, run by make."""

from support import harness, sun

SOURCES = {
    "main.c": "struct cpu { int id; } cpu; int stub(void); int main(void) { return 0; }",
    "util.c": """struct cpu { int id; }; static long count;
        long bump(struct cpu *c) { return ++count; }""",
    "mod.c": "struct cpu { int id; }; struct mod { struct cpu cpu; } mod;",
    "empty.c": "",
    "stub.S": '.text\n.globl stub\n.type stub,@function\nstub: ret\n.section .note.GNU-stack,""\n',
}
FREEBSD = """
prog: main.o util.o empty.o stub.o
	$(CC) -o $@ $^
	$(CTFMERGE) -L VERSION $(CTFFLAGS) -o $@ $^
%.o: %.c
	$(CC) -g -c $<
	$(CTFCONVERT) -L VERSION $(CTFFLAGS) $@
%.o: %.S
	$(CC) $(ASFLAGS) -c $<
	$(CTFCONVERT) -L VERSION $(CTFFLAGS) $@
"""
NETBSD = """
prog: main.o util.o empty.o stub.o
	$(CC) -o $@ $^
	$(CTFMERGE) -t -g -L VERSION -o $@ $^
%.o: %.c
	$(CC) -g -c -o $@.o $<
	$(CTFCONVERT) -g -L VERSION -o $@ $@.o
%.o: %.S
	$(CC) -g -c -o $@.o $<
	$(CTFCONVERT) -g -L VERSION -o $@ $@.o
"""
ILLUMOS = """
UTS_LABEL = SunOS 5.11
CFLAGS = -g -gdwarf-4 -gstrict-dwarf -fPIC
all: prog whole lib.so genunix mod check
%.o: %.c
	$(CC) $(CFLAGS) -c $<
	$(CTFCONVERT) -L VERSION $@
%.k.o: %.c
	$(CC) $(CFLAGS) -c -o $@ $<
	$(CTFCONVERT) -X -l "$(UTS_LABEL)" $@
prog: main.o util.o stub.o
	$(CC) -o $@ $^
	$(CTFMERGE) -L VERSION -o $@ $^
whole: main.c util.c
	$(CC) $(CFLAGS) -o $@ $^
	$(CTFCONVERT) -L VERSION $@
lib.so: util.o stub.o
	$(CC) -shared -o $@ $^
	$(CTFMERGE) -t -f -L VERSION -o $@ $^
genunix: main.k.o util.k.o
	$(AR) rc ipctf.a util.k.o
	ld -r -o $@ main.k.o
	$(CTFMERGE) -l "$(UTS_LABEL)" -o $@ main.k.o ipctf.a
mod: mod.k.o genunix
	ld -r -o $@ $<
	$(CTFMERGE) -l "$(UTS_LABEL)" -d $(CURDIR)/genunix -o $@ $<
check: main.o
	$(CC) $(CFLAGS) -m32 -c -o main32.o main.c
	$(CTFCONVERT) -L VERSION main32.o
	ctfdiff -t -I -T cpu main32.o main.o
"""


class Builds(harness.Case):
    def setUp(self):
        super().setUp()
        for name, source in SOURCES.items():
            self.write(name, source)

    def make(self, rules, dialect, *variables):
        """On those systems the format is the default, so the programs' names carry it here."""
        self.write("Makefile", rules)
        tools = [f"{name.upper()}={name} --format={dialect}" for name in ("ctfconvert", "ctfmerge")]
        self.quietly("make", "-B", "CC=gcc", *tools, *variables)

    def assert_program(self, file, label):
        found = sun.Dict(self.read(file))
        types = [repr(found.symbols[name]) for name in ("cpu", "util.c:count", "bump")]
        self.assertEqual(types, ["struct cpu", "long", "(* struct cpu) long"])
        self.assertEqual([name for name, _ in found.labels], label)
        self.quietly(f"./{file}")

    def test_freebsd(self):
        self.make(FREEBSD, "freebsd")
        self.assert_program("prog", ["*** No Label Provided ***"])
        self.assertNotIn(
            ".debug_info", {**self.elf("prog").sections, **self.elf("main.o").sections}
        )
        self.make(FREEBSD, "freebsd", "VERSION=14.0", "CTFFLAGS=-g -g", "ASFLAGS=-g")
        self.assert_program("prog", ["14.0"])
        self.assertIn(".debug_info", self.elf("prog").sections)

    def test_netbsd(self):
        self.make(NETBSD, "netbsd")
        self.assert_program("prog", ["*** No Label Provided ***"])
        self.assertEqual(sun.Dict(self.read("prog")).version, 2)
        self.assertIn(".debug_info", self.elf("prog").sections)
        self.assertEqual(self.read("stub.o"), self.read("stub.o.o"))

    def test_netbsd_without_debugging(self):
        self.make(NETBSD.replace("$(CC) -g", "$(CC) $(G_$@)"), "netbsd", "G_main.o=-g")
        self.assertIn("struct cpu cpu;", self.quietly("ctfdump", "--symbol=cpu", "prog"))
        self.quietly(
            "ctfmerge", "-S", "2", "-t", "-g", "-L", "VERSION", "-o", "prog", "util.o", "empty.o"
        )
        self.fails("util.o.o: .*not contain CTF", "ctfmerge", "-t", "-o", "prog", "util.o.o")
        strict = ("ctfconvert", "--format=netbsd", "--strict")
        self.fails("util.o.o: it has no DWARF", *strict, "util.o.o")

    def test_netbsd_rules_for_c_also_serve_the_illumos_format(self):
        self.make(NETBSD[: NETBSD.index("%.o: %.S")], "illumos", "VERSION=10.1")
        self.assert_program("prog", ["10.1"])

    def test_on_netbsd_version_2_is_merged_as_netbsd_does(self):
        for name in ("main", "mod"):
            content = bytearray(self.read(self.compile(name, SOURCES[f"{name}.c"])))
            content[7] = 2  # the OS ABI
            self.quietly("ctfconvert", "-g", "-l", "one", self.write(f"{name}.o", content))
        self.quietly("ctfmerge", "-l", "two", "-d", "main.o", "-o", "mod.o", "mod.o")
        self.assertNotIn(".debug_info", self.elf("mod.o").sections)

    def test_freebsd_goes_on_past_c_without_dwarf(self):
        convert, merge = ([name, "--format=freebsd"] for name in ("ctfconvert", "ctfmerge"))
        self.call("gcc", "-c", "util.c")
        self.call("gcc", "-g", "-c", "main.c")
        self.call("gcc", "-shared", "-o", "lib.so", "util.o")
        before = {file: self.read(file) for file in ("util.o", "lib.so")}
        self.assertRegex(self.call(*convert, "util.o").stderr, "util.o: warning: it has no DWARF")
        self.assertIn("warning: util.o has", self.call(*merge, "-o", "lib.so", "util.o").stderr)
        self.fails("no DWARF", *convert, "--strict", "util.o")
        self.fails("no DWARF", *convert, "--raw", "-o", "raw", "util.o")
        self.fails("does not contain CTF", *merge, "-t", "-o", "lib.so", "util.o")
        self.assertEqual({file: self.read(file) for file in before}, before)

        self.quietly(*convert, "main.o")
        self.call("gcc", "-o", "prog", "main.o", "util.o")
        self.call(*merge, "-o", "prog", "main.o", "util.o")
        self.assertEqual(repr(sun.Dict(self.read("prog")).symbols["cpu"]), "struct cpu")

    def test_the_environment_can_keep_the_dwarf(self):
        keep = {"STRIPSTABS_KEEP_STABS": ""}
        for dialect in ("freebsd", "netbsd"):
            convert = [
                "ctfconvert",
                f"--format={dialect}",
                "-L",
                "VERSION",
                "-o",
                "out",
                self.compile("a", "int x;"),
            ]
            merge = ["ctfmerge", f"--format={dialect}", "-L", "VERSION", "-o", "out", "out"]
            for command, env, is_kept in (
                (convert, {}, False),
                ([*convert, "--strip-debug"], keep, False),
                (convert, keep, True),
                (merge, keep, True),
                (merge, {}, False),
            ):
                self.call(*command, env=env)
                self.assertEqual(".debug_info" in self.elf("out").sections, is_kept, command)

    def test_illumos_excuses_its_start_files(self):
        excused = ["crt1.c", "crti.c", "values-Xa.c", "values-xpg6.c", "common-crt.c", "gmon.c"]
        excused += ["dlink_init.c", "dlink_common.c", "ssp_ns.c"]
        self.call("gcc", "-g", "-c", "main.c")
        for source in (*excused, "mycrt.c", "values.c", "gmon2.c"):
            self.write(source, "static int data; int *entry(void) { return &data; }")
            self.call("gcc", "-o", "prog", "main.o", source)
            command = ["ctfconvert", "--format=illumos", "prog"]
            if source in excused:
                self.quietly(*command)
                self.assertEqual(repr(sun.Dict(self.read("prog")).symbols["cpu"]), "struct cpu")
            else:
                self.fails(f"file {source} is missing debug info", *command)

    def test_illumos(self):
        self.make(ILLUMOS, "illumos")
        self.assert_program("prog", [])
        self.assert_program("whole", [])
        module = sun.Dict(self.read("mod"), sun.Dict(self.read("genunix")))
        self.assertEqual((module.parent_name, module.parent_label), ("genunix", "SunOS 5.11"))
        self.assertEqual([repr(each) for each in module.types], ["struct mod"])

    def test_the_os_abi_chooses_the_format(self):
        for abi, version in ((9, 3), (6, 2), (2, 2)):
            content = bytearray(self.read(self.compile("a", "int x;")))
            content[7] = abi
            self.quietly("ctfconvert", self.write("a.o", content))
            self.assertEqual(sun.Dict(self.read("a.o")).version, version)

    def test_freebsd_can_follow_the_dynamic_symbols(self):
        self.call("gcc", "-g", "-shared", "-fPIC", "-o", "lib.so", "util.c")
        self.quietly("ctfconvert", "--format=freebsd", "-s", "lib.so")
        self.assertNotIn(".symtab", self.elf("lib.so").sections)
        symbols = sun.Dict(self.read("lib.so")).symbols
        self.assertEqual(repr(symbols), "{'bump': (* struct cpu) long}")

    def test_illumos_scripts_find_their_phrases_and_statuses(self):
        convert, merge = ["ctfconvert", "--format=illumos"], ["ctfmerge", "--format=illumos", "-t"]
        self.call("gcc", "-c", "stub.S", "util.c")
        self.call("gcc", "-g", "-c", "main.c", "empty.c")
        self.call("gcc", "-o", "prog", "main.o", "util.o")
        self.call("ld", "-r", "-o", "asm", "stub.o")
        before = {file: self.read(file) for file in ("stub.o", "util.o", "prog", "asm")}

        self.fails("No C source to convert from", *convert, "stub.o")
        self.fails("conversion failed due to missing debug data", *convert, "util.o")
        self.fails("missing debug data: file util.c", *convert, "-k", "-b", "4", "prog")
        self.fails("util.o: File does not contain CTF data", *merge, "-o", "prog", "util.o")
        self.fails("does not contain CTF data", "ctfdump", "stub.o")
        self.fails("missing debug data", *convert, "empty.o")
        self.quietly(*convert, "-m", "empty.o")
        self.quietly(*convert, "-i", "stub.o")
        self.quietly(*convert, "-m", "util.o")
        self.quietly(*merge, "-o", "asm", "stub.o")
        self.quietly(*merge, "-m", "-o", "prog", "util.o")
        self.assertEqual({file: self.read(file) for file in before}, before)

        self.quietly(*convert, "-m", "prog")
        self.assertIsNone(sun.Dict(self.read("prog")).symbols["bump"])
