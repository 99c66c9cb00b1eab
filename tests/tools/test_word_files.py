"""Response files and maps, as people type them."""

from support import harness

NO_BREAK = "\u00a0"


class WordFiles(harness.Case):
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
