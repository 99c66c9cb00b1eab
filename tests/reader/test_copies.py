"""CTF that is taken out of its ELF file as it is stays true, or the command says otherwise."""

from support import builds

SOURCE = "int count = 1; double ratio = 2;"


class Copies(builds.Builds):
    def library(self, name, source):
        self.call("gcc", "-shared", "-o", name, self.compile("a", source, "-fPIC"))
        return name

    def test_slots_go_only_to_the_same_symbols(self):
        for option in ("--symtypetab=unindexed", "--format=freebsd"):
            self.quietly("ctfconvert", option, self.library("source", SOURCE))
            self.quietly("ctfmerge", "-c", "source", self.library("same", SOURCE))
            self.assertRegex(self.quietly("ctfdump", "--symbol=ratio", "same"), "^double ratio;")
            for other in ("char mark = 1; float gain = 2;", "int count = 1; float ratio = 2;"):
                before = self.read(self.library("other", other))
                self.fails("other: its symbols are not", "ctfmerge", "-c", "source", "other")
                self.assertTrue(self.read("other") == before)
        self.assertIn("are not saved", self.call("ctfdump", "-u", "saved", "source").stderr)

    def test_names_that_lie_in_the_elf_file(self):
        options = ("--external-strings", "--symtypetab=indexed")
        self.quietly("ctfconvert", *options, self.library("source", SOURCE))
        self.fails(
            "takes names from the ELF file.*ctfmerge --raw", "ctfdump", "-u", "out", "source"
        )
        self.fails("lacks the names", "ctfmerge", "-c", "source", self.library("other", "int a;"))
        self.quietly("ctfmerge", "-c", "source", self.library("same", SOURCE))
