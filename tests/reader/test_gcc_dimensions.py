"""GCC 12 and 13 write an array's dimensions backwards, and only the ELF file tells."""

from support import builds, forge

GCC = {number: f"GCC: (Debian {number}.2.0-1) {number}.2.0\0" for number in (12, 13, 14)}


class Dimensions(builds.Builds):
    def wrap(self, ctf, *versions):
        self.write("comment", "\0" + "".join(GCC[version] for version in versions))
        self.write("ctf", ctf)
        self.assemble("a", "")
        self.call("objcopy", "--add-section=.ctf=ctf", "--add-section=.comment=comment", "a.o")

    def reversed_dict(self, flags):
        made = forge.Forge()
        made.flags = flags
        self.rows = made.array(made.array(made.integer(), 2), 3)
        made.variable("cube", made.array(self.rows, 4))
        made.variable("rows", self.rows)
        return made

    def declaration(self, name, file="a.o"):
        return self.call("ctfdump", f"--symbol={name}", file).stdout.split(";")[0].split("\n")[-1]

    def test_real_output_of_whichever_gcc_this_is(self):
        names = "struct roster {{ char names[4][16], {0}[2][4][16]; }} {0}; void f{0}(void) {{}}"
        objects = self.objects({name: names.format(name) for name in "ab"}, "-gctf", "-fPIC")
        self.call("gcc", "-shared", "-fuse-ld=bfd", "-o", "lib.so", *objects)
        self.quietly("ctfmerge", "--raw", "-o", "merged", *objects)
        self.quietly("ctfmerge", "--raw", "-o", "relinked", "lib.so")
        for file in ("b.o", "lib.so", "merged", "relinked"):
            shown = self.quietly("ctfdump", "--symbol=b", file)
            self.assertRegex(shown, r"(?s)names\[4\]\[16\];.* b\[2\]\[4\]\[16\];", file)

    def test_what_gnu_ld_has_merged_is_in_doubt_without_dwarf(self):
        made = forge.Forge()
        made.symbol("object", "rows", made.array(made.array(made.integer(), 2), 3))
        self.wrap(made.build(), 12)
        self.fails("backwards", "ctfmerge", "--strict", "--raw", "-o", "out", "a.o")

    def test_ours_stay_as_they_are_even_through_gnu_ld(self):
        self.quietly("ctfconvert", self.compile("a", "char names[4][16]; void f(void) {}", "-fPIC"))
        self.call("gcc", "-shared", "-fuse-ld=bfd", "-o", "lib.so", "a.o")
        for file in ("a.o", "lib.so"):
            self.assertEqual(self.declaration("names", file), "char names[4][16]")

    def test_the_comment_and_the_marks_decide(self):
        for flags, versions, expected in (
            (2, [12], "[2][3][4]"),
            (2, [12, 13], "[2][3][4]"),
            (2, [14], "[4][3][2]"),
            (6, [12], "[4][3][2]"),
        ):
            self.wrap(self.reversed_dict(flags).build(), *versions)
            self.quietly("ctfmerge", "--raw", "-o", "out", "a.o")
            self.assertEqual(self.declaration("cube", "out"), f"int cube{expected}")

    def test_a_childs_rows_in_its_parent(self):
        parent, child = self.reversed_dict(2), forge.Forge(parent=".ctf")
        child.variable("deep", child.array(child.array(self.rows, 5), 6))
        self.wrap(forge.archive({".ctf": parent.build(), "b.c": child.build()}), 12)
        self.assertEqual(self.declaration("rows"), "int rows[2][3]")
        self.assertEqual(self.declaration("deep"), "int deep[2][3][5][6]")

    def test_a_base_keeps_the_rows_that_it_gains(self):
        made = self.reversed_dict(2)
        made.typedef("cube_t", made.array(self.rows, 4))
        self.wrap(made.build(), 12)
        self.quietly("ctfconvert", self.compile("b", "int other;"))
        self.quietly("ctfmerge", "-w", "a.o", "--raw", "-o", "out", "b.o")
        self.assertIn("int cube_t[2][3][4];", self.quietly("ctfdump", "--type=cube_t", "out"))

    def test_what_cannot_be_put_right_is_reported(self):
        self.wrap(self.reversed_dict(2).build(), 12)
        self.assertIn("backwards", self.call("ctfdump", "-u", "saved", "a.o").stderr)
        self.fails("backwards", "ctfmerge", "-c", "a.o", self.compile("b", ""))
        self.wrap(self.reversed_dict(2).build(), 12, 14)
        self.fails("backwards", "ctfmerge", "--strict", "--raw", "-o", "out", "a.o")
        self.assertIn("backwards", self.call("ctfdump", "--symbol=cube", "a.o").stderr)
