"""libctf 2.45 stopped giving a slot to `_end` and five more names, with no flag to say so."""

from support import harness

DISPUTED = ("_DYNAMIC", "_GLOBAL_OFFSET_TABLE_", "_PROCEDURE_LINKAGE_TABLE_")
DISPUTED += ("_edata", "_end", "_etext")
UNINDEXED = ("--symtypetab=unindexed", "--no-variables")


class SlotRules(harness.Case):
    def build(self, marker, *declarations):
        """The symbols are in the order of the source, the marker first."""
        self.compile("a", f'char marker __asm__("{marker}") = 1;' + " ".join(declarations))

    def shown(self, name):
        result = self.call("ctfdump", f"--symbol={name}", "a.o", status=None)
        return result.stdout.partition(";")[0]

    def test_such_a_table_is_written_with_an_index(self):
        for marker in (*DISPUTED, "_other"):
            self.build(marker, "int count = 1;", "double ratio = 2;")
            self.quietly("ctfconvert", *UNINDEXED, "a.o")
            self.assertEqual(b"count" in self.section("a.o"), marker in DISPUTED, marker)
            self.assert_symbols(self.sound("a.o").parent, count="int", ratio="double")

    def forge(self, rule, *declarations):
        """`_END_` has no slot by either rule, and `_enD` has one by both."""
        marker = {"old": "_enD", "new": "_END_"}[rule]
        self.build(marker, *declarations)
        self.quietly("ctfconvert", *UNINDEXED, "a.o")
        self.write(
            "a.o", self.read("a.o").replace(marker.encode(), b"_end".ljust(len(marker), b"\0"))
        )

    def test_the_sizes_tell_which_rule_a_producer_followed(self):
        for rule in ("old", "new"):
            self.forge(rule, "int count = 1;", "double ratio = 2;")
            self.assertEqual(
                [self.shown("count"), self.shown("ratio")], ["int count", "double ratio"]
            )
            self.assertIn("before and after 2.45", self.call("ctfdump", "--check", "a.o").stderr)
            self.call("ctfmerge", "--raw", "-o", "out", "a.o")
            self.assertEqual(repr(self.sound("out").parent.variable("ratio")), "double")

    def test_where_nothing_tells_only_what_both_rules_agree_on_is_kept(self):
        self.forge("new", "char a = 1;", "char b = 1;", "_Bool c = 1;")
        self.assertEqual([self.shown(name) for name in "abc"], ["char a", "", ""])
