"""Everything that a link can bring to ctfmerge."""

import random
import struct

from support import harness
from support.forge import Forge

SHARED = "struct list { struct list *next; unsigned bits:3; }; typedef struct list list;"
UNITS = {
    "a": "struct clash { int x; } a_clash; list a_list; int main(void) { return 0; }",
    "b": "struct clash { long y, z; } b_clash; long b_call(list *l, ...) { return 0; }",
    "c": "struct clash { int x; } c_clash; enum mode { ON = 7 } c_mode;",
}
OBJECTS = ["a.o", "b.o", "c.o"]
SYMBOLS = {"a_list": "list", "b_call": "(* list, ...) long int", "c_mode": "enum mode"}


class Inputs(harness.Case):
    def build(self, *flags, filler=""):
        for name, source in UNITS.items():
            self.compile(name, filler + SHARED + source, "-fPIC", *flags)
        if "-gctf" not in flags:
            self.quietly("ctfconvert", *OBJECTS)

    def merge(self, *inputs):
        self.quietly("ctfmerge", "--raw", "-o", "out", *inputs)
        return self.read("out")

    def assert_whole(self, *inputs):
        self.merge(*inputs)
        dicts = self.sound("out").dicts.values()
        variables = {name: of for each in dicts for name, of in each.variables.items()}
        self.assertEqual({name: repr(variables.get(name)) for name in SYMBOLS}, SYMBOLS)
        self.assertEqual([variables[f"{unit}_clash"].size for unit in "abc"], [4, 16, 4])

    def test_a_thin_library_that_names_another(self):
        self.build()
        self.call("ar", "rc", "inner.a", "a.o", "b.o")
        self.call("ar", "rcT", "outer.a", "inner.a", "c.o")
        self.assertEqual(self.merge("outer.a"), self.merge(*OBJECTS))

    def test_a_second_section_is_not_passed_over(self):
        self.build()
        self.quietly("ctfconvert", "--format=freebsd", *OBJECTS)
        self.call("ld", "-r", "--unique=.SUNW_ctf", "-o", "partial.o", *OBJECTS)
        command = ["ctfmerge", "--format=freebsd", "--raw", "-o", "out", "partial.o"]
        self.fails("partial.o: has several .SUNW_ctf sections", *command)

    def test_one_dictionary_with_two_visible_definitions(self):
        """The Sun tools write these. A forward to such a name may mean either, so it stays."""
        forge = Forge()
        number = forge.integer()
        for variable, member in (("first", "x"), ("second", "y"), ("third", "x")):
            forge.variable(variable, forge.record("s", 4, [(member, number, 0)]))
        forge.variable("unsure", forge.pointer(forge.forward("s")))
        forge.record("t", 4, [("z", number, 0)])
        forge.variable("sure", forge.pointer(forge.forward("t")))
        self.merge(self.write("in", forge.build()))

        found = self.sound("out").parent
        first, second, third = map(found.variable, ("first", "second", "third"))
        self.assertEqual([first.members[0].name, second.members[0].name], ["x", "y"])
        self.assertIs(third, first)
        self.assertEqual([found.type("struct s"), second.root], [first, False])
        kinds = [found.variable(name).ref.kind for name in ("unsure", "sure")]
        self.assertEqual(kinds, ["forward", "struct"])

    def test_what_gcc_and_gnu_ld_write(self):
        filler = "".join(f"struct filler{n} {{ int member{n}; }} static *v{n};" for n in range(200))
        self.build("-gctf", filler=filler)  # enough for ld to compress
        self.assert_whole(*OBJECTS)
        self.call("ld", "-r", "-o", "partial.o", "a.o", "b.o")
        self.assert_whole("partial.o", "c.o")
        for options in ([], ["--ctf-variables"], ["--ctf-share-types=share-duplicated"]):
            self.call("ld", "-shared", *options, "-o", "lib.so", *OBJECTS)
            self.assert_whole("lib.so")
            self.call("strip", "lib.so")
            self.assert_whole("lib.so")

    def test_static_libraries(self):
        self.build()
        flat = self.merge(*OBJECTS)
        self.write("notes.txt", "not an object")
        self.call("cp", "c.o", "a-name-too-long-for-the-header.o")
        self.call("mkdir", "lib")
        members = ["b.o", "a-name-too-long-for-the-header.o"]
        self.call("ar", "rcs", "lib/plain.a", "notes.txt", *members)
        self.call("ar", "rcsT", "lib/thin.a", *members)
        self.call("llvm-ar", "--format=bsd", "rcs", "lib/bsd.a", *members)
        for library in ("plain", "thin", "bsd"):
            self.assertEqual(self.merge("a.o", f"lib/{library}.a"), flat)
        self.write("cut.a", self.read("lib/plain.a")[:-100])
        self.fails("cut.a: truncated archive", "ctfmerge", "--raw", "-o", "out", "cut.a")
        self.call("rm", "b.o")
        self.fails(
            r"thin.a\(../b.o\).*No such file", "ctfmerge", "--raw", "-o", "out", "lib/thin.a"
        )

    def test_raw_dictionaries_and_archives(self):
        self.build()
        self.quietly("ctfmerge", "--raw", "-o", "archive", "a.o", "b.o")
        self.write("dictionary", self.section("c.o"))
        self.assert_whole("archive", "dictionary")
        self.assert_whole("out", "out")

    def test_response_files_as_people_type_them(self):
        self.build()
        flat = self.merge(*OBJECTS)
        self.write("my dir/b é.o", self.read("b.o"))
        self.write("inner", "c.o")
        for text in (
            'a.o "my dir/b é.o" c.o',
            "\ufeffa.o\r\n\r\n'my dir/b é.o'  \r\n\tc.o\r\n",
            "# objects\na.o \\\n my\\ dir/b\\ é.o # the second\n@inner",
            "./a.o\nmy dir/b é.o\nc.o\n" + "a.o\n" * 5000,
            'a.o\r\n"my dir/b é.o"\r\nc.o\r\n'.encode("utf-16"),
        ):
            self.write("list", text)
            self.assertEqual(self.merge("@list"), flat, text[:80])
        for text, cause in (('a.o\n"b.o', "list:2: a quote"), ("@list", "itself"), ("a\0", "NUL")):
            self.write("list", text)
            self.fails(cause, "ctfmerge", "--raw", "-o", "out", "@list")
        self.fails("absent: No such file", "ctfmerge", "@absent")

    def test_older_gnu_versions(self):
        for version in (1, 2, 3):
            strings = b"\0int\0pair\0a\0b\0v\0"
            if version == 1:
                types = struct.pack("<IHHI", 1, 1 << 11 | 1 << 10, 4, 1 << 24 | 32)
                types += struct.pack("<IHHIHHIHH", 5, 6 << 11 | 1 << 10 | 2, 8, 10, 1, 0, 12, 1, 32)
            else:
                types = struct.pack("<4I", 1, 1 << 26 | 1 << 25, 4, 1 << 24 | 32)
                types += struct.pack("<9I", 5, 6 << 26 | 1 << 25 | 2, 8, 10, 0, 1, 12, 32, 1)
            offsets = [0, 0, 0, 0, 0, 0, 8, 8 + len(types), len(strings)]
            header = struct.pack("<HBB9I", 0xDFF2, version, 0, *offsets)
            self.write("old", header + struct.pack("<II", 14, 2) + types + strings)
            self.merge("old")
            for file in ("old", "out"):
                pair = self.open(file).parent.variable("v")
                members = [(name, offset, repr(held)) for name, offset, held in pair.members]
                self.assertEqual(members, [("a", 0, "int"), ("b", 32, "int")], version)
        self.write("new", struct.pack("<HBB", 0xDFF2, 5, 0) + bytes(64))
        self.fails("new: .*version byte 5", "ctfmerge", "--raw", "-o", "out", "new")

    def test_byte_orders_mix_but_data_models_do_not(self):
        self.build()
        self.quietly("ctfconvert", self.compile("big", "long big;", "--target=s390x", cc="clang"))
        self.merge("a.o", "big.o")
        self.assertEqual(repr(self.open("out").parent.variable("big")), "long int")
        self.quietly("ctfconvert", self.compile("narrow", "long narrow;", "-m32"))
        self.write("narrow.ctf", self.section("narrow.o"))
        for narrow in ("narrow.o", "narrow.ctf"):
            pattern = f"a.o is 64-bit, but {narrow} is 32-bit"
            self.fails(pattern, "ctfmerge", "--raw", "-o", "out", "a.o", narrow)

    def test_inputs_without_ctf(self):
        self.build()
        self.compile("bare", "int bare;", "-g0")
        self.call("gcc", "-o", "prog", *OBJECTS, "bare.o")
        command = ["ctfmerge", "-o", "prog", *OBJECTS, "bare.o"]
        self.assertIn("bare.o has neither CTF nor DWARF", self.call(*command).stderr)
        self.fails("bare.o: File does not contain CTF data", *command, "-t")
        self.quietly(*command, "-m")

    def test_cycles_that_c_cannot_have(self):
        for make in (
            lambda forge: forge.typedef("t", 1),
            lambda forge: forge.array(1, 2),
            lambda forge: forge.record("s", 4, [("m", 1, 0)]),
        ):
            make(forge := Forge())
            self.write("in", forge.build())
            self.fails("cycle that C cannot have", "ctfmerge", "--raw", "-o", "out", "in")

    def test_a_cycle_through_an_anonymous_struct(self):
        forge = Forge()
        forge.variable("v", forge.record("", 8, [("next", forge.pointer(2), 0)]))
        self.write("one", forge.build())
        self.write("two", forge.build())
        self.merge("one", "two")
        found = self.open("out").parent
        self.assertIs(found.variable("v").member("next").type.ref, found.variable("v"))
        self.assertEqual(len(found.types), 2)

    def test_a_raw_file_is_not_copied_to_another_data_model(self):
        source = "struct buffer { long size; char *data; } buffer;"
        self.quietly("ctfconvert", "--raw", "-o", "wide.ctf", self.compile("wide", source))
        before = self.read(self.compile("narrow", source, "-m32"))
        self.fails(
            "wide.ctf is 64-bit, but narrow.o is 32", "ctfmerge", "-c", "wide.ctf", "narrow.o"
        )
        self.assertEqual(self.read("narrow.o"), before)
        self.quietly("ctfmerge", "-c", "wide.ctf", "wide.o")

    def test_names_that_nearly_repeat(self):
        """Names are guessed from earlier inputs, until long ones fill the room for that."""
        chance = random.Random(1)
        words = ["n", "ne", "nex", "next", "next_", "prev"]
        expected = {}
        for index in range(60):
            members = [word for word in words if chance.random() < 0.8]
            members += [letter * 400_000 + str(index) for letter in "xyz" if 40 <= index < 45]
            expected[f"v{index}"] = members
            forge = Forge()
            forge.variable(f"v{index}", 2)
            number = forge.integer()
            forge.record("", 64, [(name, number, 32 * at) for at, name in enumerate(members)])
            self.write(f"v{index}", forge.build())
        self.merge("-j1", *expected)
        found = self.open("out").parent
        for name, members in expected.items():
            self.assertTrue([each.name for each in found.variable(name).members] == members, name)
