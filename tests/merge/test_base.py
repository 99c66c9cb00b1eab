"""Building on a base, of which the merger gets only the types that could matter."""

import json

from support import harness

FORMATS = ["gnu", "freebsd", "btf"]
BASE = """
    struct far { long only_the_base_has; };
    struct near { struct far *far; };
    struct unrelated { struct { int x; } unnamed; } unrelated;
    enum { FIRST, SECOND } choice;
    int handle(const struct near *near, struct near (*all)[4]) { return 0; }
"""


class Base(harness.Case):
    def child(self, form, base, source):
        """The kinds and names of the child's own types."""
        self.quietly("ctfconvert", f"--format={form}", "-o", "base", self.compile("base", base))
        self.quietly("ctfconvert", f"--format={form}", "-o", "unit", self.compile("unit", source))
        self.quietly("ctfmerge", "-d", "base", "-o", "unit", "unit")
        self.quietly("ctfdump", "--check", "-p", "base", "unit")
        listing = json.loads(self.quietly("ctfdump", "-t", "--json", "-p", "base", "unit"))
        (child,) = listing["dictionaries"]
        own = [each for each in child["types"] if each["kind"] not in ("func", "var", "datasec")]
        return sorted((each["kind"], each["name"]) for each in own)

    def test_unnamed_types_and_enums_are_shared(self):
        source = """
            struct far; struct near { struct far *far; };
            enum { FIRST, SECOND } mine;
            struct own { const struct near *one; struct near (*all)[4]; struct { int x; } u; } own;
        """
        for form in FORMATS:
            self.assertEqual(self.child(form, BASE, source), [("struct", "own")], form)

    def test_the_ids_are_those_of_the_bases_file(self):
        for form in FORMATS:
            self.child(form, BASE, "struct near; struct own { struct near *near; } own;")
            for name, member in (("own", "struct near *near;"), ("near", "struct far *far;")):
                text = self.quietly("ctfdump", "-p", "base", f"--type={name}", "unit")
                self.assertIn(member, text, form)

    def test_a_typedef_of_a_forward_is_not_taken_for_one_of_the_definition(self):
        base = "struct inner; typedef struct inner inner_t; inner_t *pointer;"
        source = "typedef struct inner { int x; } inner_t; struct outer { inner_t in; } outer;"
        for form in FORMATS:
            self.assertIn(("typedef", "inner_t"), self.child(form, base, source), form)
            text = self.quietly("ctfdump", "-p", "base", "--type=outer", "unit")
            self.assertRegex(text, r"inner_t in; +/\* +0 +4 \*/", form)
