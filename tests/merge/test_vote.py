"""Which definition of a name is chosen. Each test fails if one small rule is taken away."""

from support import harness
from support.builds import Builds
from support.forge import Forge, archive

# Content breaks a tie, so each contest is held both ways round.
CONTESTANTS = (("int", "float"), ("float", "int"))
REFERENCED = "struct s {{ {} m; }} v; struct holder {{ struct s a, b, c; }} holder;"
PLAIN = "struct s {{ {} m; }}; static struct s v;"


class Votes(Builds):
    def merge(self, sources, *options):
        objects = [self.compile(f"u{n}", source, f"-Dv=v{n}") for n, source in enumerate(sources)]
        self.quietly("ctfconvert", *objects)
        self.quietly("ctfmerge", "--raw", "-o", "merged", *options, *objects)
        return self.sound("merged")

    def again(self):
        self.quietly("ctfmerge", "--raw", "-o", "again", "merged")
        return self.sound("again")

    def assert_sees(self, dictionary, kind):
        self.assertEqual(repr(dictionary.type("struct s").members[0].type), kind)

    def test_units_that_lose_alike_share_their_copies(self):
        def dictionary(number):
            forge = Forge()
            forge.unit_name = f"u{number}.c"
            config = forge.pointer(forge.record("c", 4, [(f"m{number % 3}", forge.integer(), 0)]))
            for n in range(300):
                forge.record(f"s{n}", 128, [(f"m{m}", config, 64 * m) for m in range(16)])
            return forge.build()

        def peak(count):
            self.write("in", archive({f"u{n:03}": dictionary(n) for n in range(count)}))
            merge = ["ctfmerge", "-j1", "--format=btf", "--raw", "-o", "out", "in"]
            kilobytes = int(self.call("time", "-f%M", *merge).stderr)
            self.assertEqual(self.quietly("ctfdump", "-t", "out").count("STRUCT 's7'"), 3)
            return kilobytes - len(self.read("in")) // 1024

        few, many = peak(30), peak(300)
        self.assertTrue(harness.IS_SANITIZED or many < 3 * few, (few, many))

    def test_citations_count_before_units(self):
        for one, two in CONTESTANTS:
            self.assert_sees(
                self.merge([REFERENCED.format(one), *[PLAIN.format(two)] * 2]).parent, one
            )

    def test_what_one_unit_uses_cannot_win_if_only_duplicates_are_shared(self):
        for one, two in CONTESTANTS:
            found = self.merge(
                [REFERENCED.format(one), *[PLAIN.format(two)] * 2], "--share=duplicated"
            )
            self.assert_sees(found.parent, two)

    def test_units_break_a_tie_and_a_parent_outvotes_its_children(self):
        for most, rest in CONTESTANTS:
            found = self.merge([PLAIN.format(most)] * 3 + [PLAIN.format(rest)] * 2)
            self.assert_sees(found.parent, most)
            self.assert_sees(self.again().parent, most)

    def test_among_children_citations_count_again(self):
        for one, two in CONTESTANTS:
            self.merge([REFERENCED.format(one), PLAIN.format(two)], "--share=duplicated")
            self.assert_sees(self.again().parent, one)

    def test_a_loser_keeps_its_name_beside_a_local_type_that_is_the_same(self):
        local = "void f(struct s { float m; } *p) {}"
        found = self.merge([REFERENCED.format("int"), PLAIN.format("float"), local])
        self.assert_sees(found.view("u1.c"), "float")

    def test_an_enumerator_has_one_value_in_the_parent(self):
        found = self.merge(["enum a { SAME = 1 } a;", *["static enum b { SAME = 2 } b;"] * 2])
        self.assertEqual([each.key for each in found.parent.types if each.enumerators], ["enum b"])
        self.assertEqual(found.view("u0.c").type("enum a").enumerators, [("SAME", 1)])

    def test_a_forward_of_a_contested_tag_stays_one(self):
        sources = [PLAIN.format(k) + f"static struct t {{ {k} m; }} t;" for k in CONTESTANTS[0]]
        found = self.merge([*sources, "struct t { int m; } t; struct holder { struct s *p; } h;"])
        self.assertEqual(found.parent.type("struct holder").members[0].type.ref.kind, "forward")

    def test_a_child_keeps_a_name_though_it_cites_its_parents_type_of_that_name(self):
        parent, child = Forge(), Forge(parent=".ctf")
        number = parent.integer()
        shared = parent.record("s", 4, [("theirs", number, 0)])
        child.unit_name = "a.c"
        child.record("s", 4, [("mine", number, 0)])
        child.record("holder", 4, [("held", shared, 0)])
        self.write("merged", archive({".ctf": parent.build(), "a.c": child.build()}))
        found = self.again()
        own = found.view("a.c")
        types = (
            found.parent.type("struct s"),
            own.type("struct s"),
            own.type("struct holder").members[0].type,
        )
        self.assertEqual([each.members[0].name for each in types], ["theirs", "mine", "theirs"])
