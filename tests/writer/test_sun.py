"""The Sun family's formats, judged by a reader and by bytes taken from their manuals."""

import struct
import zlib

from support import harness, sun
from support.forge import Forge

DIALECTS = ("illumos", "freebsd", "netbsd")
OBJECTS = ["a.o", "b.o", "c.o"]

# What illumos's tools make of cases/sun-sample, but for the lone weak symbols, which they miss.
SYMBOLS = {
    "a.c:counter": "int",
    "b.c:counter": "double",
    "a.c:helper": "(int) int",
    "b.c:helper": "(long, char) long",
    "clash_a": "struct clash",
    "clash_c": "struct clash",
    "handle": "* struct hidden",
    "nothing": "* union never",
    "root": "struct owner",
    "table": "[3] const int",
    "grid": "[2] [3] short",
    "strong_var": "int",
    "weak_var": "int",
    "lone_weak_var": "long",
    "main": "() int",
    "report": "(* const char, ...) int",
    "use_hidden": "(* struct hidden) int",
    "strong_fn": "(enum colour) void",
    "weak_fn": "(enum colour) void",
    "lone_weak_fn": "(* struct node) int",
}
BIT_FIELDS = {
    "illumos": [
        ("unsigned int:1", 1, 1),
        ("int:5", 1, 5),
        ("unsigned char:3", 1, 3),
        ("colour:4", 1, 4),
        ("unsigned int:32", 4, 32),
        ("_Bool:1", 1, 1),
        ("unsigned long long:40", 5, 40),
    ],
    "freebsd": [
        ("unsigned int bitfield", 4, 1),
        ("int bitfield", 4, 5),
        ("unsigned char bitfield", 1, 3),
        ("colour bitfield", 4, 4),
        ("unsigned int", 4, 32),
        ("_Bool bitfield", 1, 1),
        ("unsigned long long bitfield", 8, 40),
    ],
}
BIT_FIELDS["netbsd"] = BIT_FIELDS["freebsd"]
SIGNED, CHAR = 1, 2


class SunCase(harness.Case):
    def load(self, file, parent=None):
        self.call("ctfdump", "--check", *(["-p", parent] if parent else []), file)
        return sun.Dict(self.read(file), parent and sun.Dict(self.read(parent)))

    def typed(self, found):
        return {name: repr(of) for name, of in found.symbols.items() if of}


class Sample(SunCase):
    def build(self, dialect):
        self.call("gcc", "-g", "-gdwarf-4", "-c", *(harness.CASES / "sun-sample").glob("*.c"))
        self.call("gcc", "-o", "prog", *OBJECTS)
        self.call("ld", "-r", "-o", "child.ko", "child.o")
        self.quietly("ctfconvert", f"--format={dialect}", "-l", "sample-1", "-o", "direct", "prog")
        for file in (*OBJECTS, "child.o"):
            self.quietly("ctfconvert", f"--format={dialect}", "-l", "unit", file)
        self.quietly("ctfmerge", f"--format={dialect}", "-l", "sample-1", "-o", "prog", *OBJECTS)

    def test_every_symbol_has_its_type(self):
        for dialect in DIALECTS:
            self.build(dialect)
            for file in ("prog", "direct"):
                found = self.load(file)
                self.assertEqual(self.typed(found), SYMBOLS)
                self.assertEqual([found.symbols[f"clash_{u}"].size for u in "ac"], [4, 16])
                self.assertEqual(found.symbols["handle"].ref.size, 32)
                self.assertEqual(found.labels, [("sample-1", len(found.types))])
                held = [member.type for member in found.type("struct flags").members]
                self.assertEqual([(t.name, t.size, t.bits) for t in held], BIT_FIELDS[dialect])
                self.assertEqual([t.root for t in held], [t.name == "unsigned int" for t in held])

                elf = self.elf(file)
                section = elf.sections[".SUNW_ctf"]
                self.assertEqual((section.type, section.flags, section.alignment), (1, 0, 4))
                self.assertEqual(elf.table[section.link], elf.sections[".symtab"])
                self.assertEqual(section.offset % 4, 0)
                self.assertEqual(".debug_info" in elf.sections, dialect == "illumos")
                self.call(f"./{file}", status=None)

    def test_uniquifying(self):
        for dialect, first in (("illumos", 0x8001), ("freebsd", 0x80000001)):
            self.build(dialect)
            self.quietly("ctfmerge", "-l", "sample-1", "-d", "./prog", "-o", "child.ko", "child.o")
            found = self.load("child.ko", "prog")
            self.assertEqual([repr(t) for t in found.types], ["* struct plugin", "struct plugin"])
            self.assertEqual((found.parent_name, found.parent_label), ("prog", "sample-1"))
            self.assertEqual(found.labels, [("sample-1", first + 1)])
            signature = "(* struct plugin, * struct owner) int"
            self.assertEqual(
                self.typed(found), {"the_plugin": "struct plugin", "plugin_init": signature}
            )
            self.fails(
                "child.ko: is itself a child", "ctfmerge", "-d", "child.ko", "-o", "prog", "a.o"
            )

    def test_illumos_refuses_a_parent_of_another_build(self):
        self.build("illumos")
        command = ["ctfmerge", "-l", "other", "-d", "prog", "-o", "child.ko", "child.o"]
        self.fails("prog: its label 'sample-1' is not 'other'", *command)

    def test_adding_to_a_base_and_uniquifying_against_its_first_label(self):
        for dialect in DIALECTS:
            self.build(dialect)
            self.call("cp", "child.ko", "additive.ko")
            merge = ["ctfmerge", f"--format={dialect}"]
            self.quietly(*merge, "-l", "sample-2", "-w", "prog", "-o", "additive.ko", "child.o")
            base, found = self.load("prog"), self.load("additive.ko")
            count = len(base.types)
            added = ["* struct plugin", "struct plugin"]
            self.assertEqual([*map(repr, found.types)], [*map(repr, base.types), *added])
            self.assertEqual(found.labels, [("sample-1", count), ("sample-2", count + 2)])

            for label, expected in (("sample-2", []), ("sample-1", added), ("BASE", added)):
                self.quietly(*merge, "-d", "additive.ko", "-D", label, "-o", "child.ko", "child.o")
                self.assertEqual([*map(repr, self.load("child.ko", "additive.ko").types)], expected)

    def test_netbsd_is_listed_as_by_freebsd_s_ctfdump(self):
        self.build("netbsd")
        for options in ([], ["--layout=netbsd"]):
            self.assertIn("STRUCT owner", self.quietly("ctfdump", "-t", *options, "prog"))

    def test_copying(self):
        self.build("freebsd")
        self.call("gcc", "-o", "copy", *OBJECTS)
        self.quietly("ctfmerge", "-c", "prog", "copy")
        self.assertEqual(self.section("copy", ".SUNW_ctf"), self.section("prog", ".SUNW_ctf"))
        self.assertEqual(self.typed(self.load("copy")), SYMBOLS)

    def test_copying_to_a_file_with_other_symbols(self):
        self.build("freebsd")
        self.call("gcc", "-o", "other", *reversed(OBJECTS))
        self.fails("get the wrong types", "ctfmerge", "-c", "prog", "other")
        self.fails("data models", "ctfmerge", "-c", "prog", self.compile("narrow", "", "-m32"))

    def test_readers_take_the_section_that_was_written_last(self):
        self.compile("a", "int x;")
        for dialect, magic in (("gnu", "0xdff2"), ("illumos", "0xcff1"), ("gnu", "0xdff2")):
            self.quietly("ctfconvert", f"--format={dialect}", "a.o")
            self.assertIn(magic, self.quietly("ctfdump", "-h", "a.o"))

    def test_translating_to_gnu(self):
        for dialect in DIALECTS:
            self.build(dialect)
            self.quietly("ctfmerge", "--format=gnu", "--raw", "-o", "out", "prog")
            self.quietly("ctfdiff", "prog", "out")
            statics = [self.open("out").view(unit).variable("counter") for unit in ("a.c", "b.c")]
            self.assertEqual(repr(statics), "[int, double]")
            dicts = self.sound("out").dicts.values()
            variables = {name: repr(of) for d in dicts for name, of in d.variables.items()}
            self.assertEqual(variables["grid"], "[2] [3] short int")
            self.assertEqual(variables["report"], "(* const char, ...) int")
            flags = self.open("out").parent.type("struct flags")
            held = [repr(flags.member(name).type) for name in ("delta", "hue")]
            self.assertEqual(held, ["int:5", "enum colour:4"])

    def test_sections_that_the_linker_joined(self):
        self.build("freebsd")
        self.call("gcc", "-o", "joined", *OBJECTS)
        self.assertIn("without its symbol table", self.call("ctfmerge", "-o", "joined").stderr)
        self.assertEqual(self.load("joined").type("struct hidden").size, 32)


class Bytes(SunCase):
    SOURCE = "struct s { int m; int (*f)(int); } v; int g(int a, ...) {}"
    STRINGS = b"\0L\0f\0int\0m\0s\0"

    def body(self, dialect, source, *flags):
        self.compile("a", source, *flags, cc="clang")
        self.quietly("ctfconvert", f"--format={dialect}", "-l", "L", "a.o")
        return self.section("a.o", ".SUNW_ctf")

    def test_version_2(self):
        for target, order in (("x86_64", "<"), ("sparcv9", ">")):
            records = [
                ("HBB8I", 0xCFF1, 2, 0, 0, 0, 0, 8, 10, 20, 76, len(self.STRINGS)),
                ("II", 1, 4),  # the label covers four types
                ("H", 4),  # v
                ("4H", 5 << 11 | 2, 1, 1, 0),  # g: not padded, and `...` is a last 0
                ("H", 0),  # the types start on a multiple of four
                ("IHHI", 5, 1 << 11 | 1 << 10, 4, 1 << 24 | 32),
                ("IHH", 0, 3 << 11 | 1 << 10, 3),
                ("I4H", 0, 5 << 11 | 1 << 10 | 1, 1, 1, 0),  # padded to an even count
                ("IHH IHH IHH", 11, 6 << 11 | 1 << 10 | 2, 16, 9, 1, 0, 3, 2, 64),
            ]
            expected = b"".join(struct.pack(order + r[0], *r[1:]) for r in records) + self.STRINGS
            flags = [f"--target={target}", "-fintegrated-as"]
            self.assertEqual(self.body("illumos", self.SOURCE, *flags), expected)

    def test_version_3(self):
        words = [0x0003CFF1, 0, 0, 0, 8, 12, 28, 108, len(self.STRINGS)]
        words += [1, 4, 4, 5 << 26 | 1 << 25 | 2, 1, 1, 0]
        words += [5, 1 << 26 | 1 << 25, 4, 1 << 24 | 32]
        words += [0, 3 << 26 | 1 << 25, 3]
        words += [0, 5 << 26 | 1 << 25 | 1, 1, 1]  # never padded
        words += [11, 6 << 26 | 1 << 25 | 2, 16, 9, 1, 0, 3, 2, 64]
        expected = struct.pack(f"<{len(words)}I", *words) + self.STRINGS
        self.assertEqual(self.body("freebsd", self.SOURCE), expected)

    def test_large_members_and_sizes_at_their_thresholds(self):
        sizes = [8191, 8192, 65534, 65535, (1 << 29) - 1, 1 << 29, (1 << 32) - 1]
        source = "".join(f"struct s{n} {{ char a[{n - 1}], b; }} *v{n};" for n in sizes)
        for dialect in DIALECTS:
            self.body(dialect, source)
            records = [self.load("a.o").type(f"struct s{n}") for n in sizes]
            actual = [(record.size, record.member("b").offset) for record in records]
            self.assertEqual(actual, [(n, (n - 1) * 8) for n in sizes])

    def test_the_quirks_of_real_files(self):
        forge = Forge("illumos")
        number = forge.add("integer", "int", 4, forge.pack("I", 1 << 24 | 32), count=1)
        forge.add("unknown", "", 0)
        narrow = forge.add("integer", "int", 4, forge.pack("I", 1 << 24 | 3), count=1, root=False)
        members = [
            ("a", number, 0),
            ("b", narrow, 32),
            ("c", forge.pointer(forge.forward("f", 0)), 64),
        ]
        forge.record("s", 16, members)
        empty = Forge("illumos").build()
        for data in (forge.build(compress=True) + b"stray", empty + bytes(3) + forge.build()):
            self.write("in", data)
            self.quietly("ctfmerge", "--format=gnu", "--raw", "-o", "out", "in")
            held = [repr(m.type) for m in self.sound("out").parent.type("struct s").members]
            self.assertEqual(held, ["int", "int:3", "* struct f"])


class Consumers(SunCase):
    def test_const_is_outermost(self):
        source = """const volatile int a = 1; volatile const int b = 1, c[2] = {1};
            int *restrict volatile const d = 0; int *volatile restrict e;"""
        expected = {"a": "const volatile int", "b": "const volatile int"}
        expected |= {"c": "[2] const volatile int", "d": "const volatile restrict * int"}
        expected |= {"e": "volatile restrict * int"}
        for cc in ("gcc", "clang"):
            self.compile("a", source, cc=cc)
            self.quietly("ctfconvert", "-o", "gnu.o", "a.o")
            for dialect in DIALECTS:
                self.quietly("ctfconvert", f"--format={dialect}", "-o", "direct.o", "a.o")
                self.call("cp", "a.o", "merged.o")
                self.quietly("ctfmerge", f"--format={dialect}", "-o", "merged.o", "gnu.o")
                for file in ("direct.o", "merged.o"):
                    self.assertEqual(self.typed(self.load(file)), expected)
                    self.quietly("ctfdiff", "gnu.o", file)
                self.assertNotIn("const int", [*map(repr, self.load("direct.o").types)])

    def test_what_came_through_a_sun_format_merges_with_gnu(self):
        source = "struct device { const volatile int status; char letter; } NAME;"
        for name, dialect in (("a", "illumos"), ("b", "gnu")):
            self.compile(name, source, f"-DNAME={name}", "--target=aarch64-linux-gnu", cc="clang")
            self.quietly("ctfconvert", f"--format={dialect}", f"{name}.o")
        self.quietly("ctfmerge", "--format=gnu", "--raw", "-o", "out", "a.o", "b.o")
        self.assertEqual(len(self.sound("out").dicts), 1)

    def test_a_parent_with_const_inside_is_still_shared(self):
        forge = Forge("illumos")
        register = forge.add("volatile", "", forge.add("const", "", forge.integer()))
        forge.record("device", 4, [("status", register, 0)])
        self.write("parent", forge.build())
        self.compile("a", "struct device { const volatile int status; } d; volatile int v;")
        self.quietly("ctfconvert", "--format=illumos", "a.o")
        self.call("cp", "a.o", "child.o")
        self.quietly("ctfmerge", "-d", "parent", "-o", "child.o", "a.o")
        found = self.load("child.o", "parent")
        self.assertEqual(self.typed(found), {"d": "struct device", "v": "volatile int"})
        self.assertEqual([*map(repr, found.types)], ["volatile int"])

    def test_plain_char_is_flagged_signed_on_every_target(self):
        source = "struct s { char plain; signed char delta; unsigned char byte; char few: 3; } s;"
        self.compile("a", source, "--target=aarch64-linux-gnu", cc="clang")
        self.quietly("ctfconvert", "-o", "gnu.o", "a.o")
        for dialect in DIALECTS:
            self.quietly("ctfconvert", f"--format={dialect}", "-o", "direct.o", "a.o")
            self.call("cp", "a.o", "merged.o")
            self.quietly("ctfmerge", f"--format={dialect}", "-o", "merged.o", "direct.o")
            for file in ("direct.o", "merged.o"):
                held = [member.type for member in self.load(file).symbols["s"].members]
                names = [each.name for each in held[:3]]
                self.assertEqual(names, ["char", "signed char", "unsigned char"])
                flags = [each.encoding for each in held]
                self.assertEqual(flags, [SIGNED | CHAR, SIGNED | CHAR, CHAR, CHAR])
                self.quietly("ctfdiff", "gnu.o", file)
            self.quietly("ctfmerge", "--format=gnu", "--raw", "-o", "back", "merged.o")
            self.assertEqual(self.sound("back").parent.type("char").encoding, CHAR)

    def test_the_usual_definition_is_where_each_system_looks(self):
        names = ["conf", "softc", "node", "entry", "queue", "state"]
        for unit in "ab":
            users = "struct {0} {{ int usual; }}; struct {0}_{1} {{ struct {0} *it; }} {0}_{1};"
            self.compile(unit, "".join(users.format(name, unit) for name in names))
        self.compile("c", "".join(f"struct {name} {{ char odd; }} {name};" for name in names))
        self.call("ld", "-r", "-o", "all.o", "c.o", "a.o", "b.o")
        for dialect, index in (("freebsd", 0), ("netbsd", -1), ("illumos", -1)):
            self.quietly("ctfconvert", f"--format={dialect}", "-o", "out", "all.o")
            types = self.load("out").types
            for name in names:
                records = [each for each in types if each.name == name]
                self.assertEqual(len(records), 2)
                self.assertEqual((records[index].size, records[index].root), (4, True))

    CPU = "struct cpu { int cpu_cyclic; void *cpu_m_pad; } cpu0;"

    def cpu(self, source, *options):
        self.quietly("ctfconvert", *options, self.compile("a", source))
        return self.load("a.o").type("struct cpu")

    def test_struct_cpu_gets_its_machine_part(self):
        for options in (["--format=illumos", "-X"], ["--format=freebsd"], ["--format=netbsd"]):
            cpu = self.cpu(self.CPU, *options)
            last = cpu.members[-1]
            self.assertEqual((cpu.size, last.name, last.offset), (16, "cpu_m", 128))
            self.assertEqual((last.type.kind, last.type.name), ("forward", "machcpu"))
            self.assertFalse(last.type.root)

        machcpu = "struct machcpu { long id; } m;"
        cpu = self.cpu(self.CPU + machcpu, "--format=illumos", "-X")
        self.assertEqual((cpu.size, cpu.member("cpu_m").type.size), (16, 8))
        self.cpu(self.CPU, "--format=illumos", "-X")
        self.quietly("ctfconvert", "--format=illumos", "-X", self.compile("b", machcpu))
        self.call("ld", "-r", "-o", "unix", "a.o", "b.o")
        self.quietly("ctfmerge", "-o", "unix", "a.o", "b.o")
        self.assertEqual(self.load("unix").type("struct cpu").member("cpu_m").type.size, 8)

    def test_any_other_struct_cpu_is_left_as_declared(self):
        self.assertEqual(len(self.cpu(self.CPU, "--format=illumos").members), 2)
        for old, new in (
            ("cpu_cyclic", "other"),
            ("void *cpu_m_pad", "int cpu_m_pad"),
            ("cpu_m_pad", "cpu_m_pad, *after"),
            ("cpu_cyclic", "cpu_cyclic, cpu_m"),
        ):
            cpu = self.cpu(self.CPU.replace(old, new), "--format=illumos", "-X")
            self.assertEqual(len(cpu.members), 2 + new.count(","), new)
        self.quietly("ctfconvert", "-X", self.compile("b", self.CPU))
        self.assertEqual(len(self.open("b.o").parent.type("struct cpu").members), 2)


class Limits(SunCase):
    def refused(self, source, pattern, *options):
        before = self.read(self.compile("a", source))
        self.fails(pattern, "ctfconvert", "--format=illumos", *options, "a.o")
        self.assertEqual(self.read("a.o"), before)
        self.quietly("ctfconvert", "--format=freebsd", "-o", "wide", "a.o")
        return self.load("wide")

    def test_members(self):
        members = "".join(f"char m{n};" for n in range(1024))
        pattern = "a.o: struct s has 1024 members.* holds 1023; use --format=freebsd"
        found = self.refused(f"struct s {{ {members} }} s;", pattern, "-s")
        self.assertEqual(len(found.type("struct s").members), 1024)

    def test_enumerators(self):
        source = f"enum e {{ {','.join(f'E{n}' for n in range(1030))} }} e; long after;"
        self.refused(source, "enum e has 1030 enumerators.* or -s")
        warning = self.call("ctfconvert", "--format=illumos", "-s", "a.o").stderr
        self.assertIn("warning: 7 enumerators left out", warning)
        found = self.load("a.o")
        self.assertEqual(found.symbols["e"].enumerators, [(f"E{n}", n) for n in range(1023)])
        self.assertEqual(repr(found.symbols["after"]), "long")
        unasked = self.call("ctfconvert", "--format=netbsd", "a.o").stderr
        self.assertIn("warning: 7 enumerators left out", unasked)
        self.assertEqual(len(self.load("a.o").symbols["e"].enumerators), 1023)

    def test_ids_never_wrap(self):
        for count in (32767, 32768):
            forge = Forge("freebsd")
            forge.integer()
            for number in range(count - 1):
                forge.typedef(f"t{number}", 1)
            self.write("in", forge.build())
            result = self.call(
                "ctfmerge", "--format=illumos", "--raw", "-o", "out", "in", status=None
            )
            self.assertEqual(result.returncode, count - 32767)
            self.assertEqual(len(self.load("out").types), 32767)
        self.assertRegex(result.stderr, "32768 types are more than the 32767.*parent with -d")
        self.assertEqual(zlib.decompress(self.read("out")[36:])[-1], 0)
