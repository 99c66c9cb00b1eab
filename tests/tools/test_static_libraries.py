"""Converting a static library, member by member."""

from support import harness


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
