"""ctfmerge describes the program that was linked, whatever it is given."""

import itertools
import random

from support import builds

LINKERS = ("bfd", "gold", "lld", "mold")
RING = "struct ring { int head; } ring; int ring_head(void) { return ring.head; }"
MAIN = "int ring_head(void); int main(void) { return ring_head(); }"


class Operands(builds.Builds):
    def setUp(self):
        super().setUp()
        self.objects({"ring": RING, "main": MAIN})

    def merge(self, *operands):
        self.quietly("ctfmerge", "--strict", "-o", "prog", *operands)
        return self.sound("prog").parent

    def test_a_unit_that_no_operand_brings(self):
        self.quietly("ctfconvert", "--exclude-from-link", "main.o")
        self.call("gcc", "-o", "prog", "main.o", "ring.o")
        self.assert_symbols(self.merge("main.o"), ring="struct ring", main="() int")
        for strip, doubt in (
            ("-Wl,-S", "ring.c was linked in"),
            ("-s", "'ring_head' was linked in"),
        ):
            self.call("gcc", strip, "-o", "prog", "main.o", "ring.o")
            self.fails(doubt, "ctfmerge", "--strict", "-o", "prog", "main.o")
            self.assertEqual(repr(self.merge("main.o", "ring.o").variable("ring")), "struct ring")

    def test_lto_objects_and_the_bsds_rules(self):
        for cc, *link in (("gcc",), ("clang", "-fuse-ld=lld")):
            self.compile("ring", RING, "-flto", cc=cc)
            self.call(
                "ctfconvert",
                "--format=netbsd",
                "-g",
                "-L",
                "V",
                "ring.o",
                self.compile("main", MAIN),
            )
            self.call(cc, "-flto", *link, "-o", "prog", "main.o", "ring.o")
            self.quietly("ctfmerge", "-t", "-L", "V", "-o", "prog", "main.o", "ring.o")
            self.assertIn(
                "int ring_head(void)", self.quietly("ctfdump", "--symbol=ring_head", "prog")
            )
            self.call(cc, "-flto", *link, "-Wl,-S", "-o", "prog", "main.o", "ring.o")
            self.fails(
                "ring.o has only LTO code", "ctfmerge", "--strict", "-o", "prog", "main.o", "ring.o"
            )

    def test_what_the_linker_joined_is_completed(self):
        self.quietly("ctfconvert", "main.o")
        self.call("gcc", "-o", "prog", "main.o", self.compile("ring", RING, "-flto"))
        self.assert_symbols(self.merge(), ring_head="() int", main="() int")

    def test_an_object_of_another_build(self):
        for linked, doubt, flags, expected in (
            (RING.replace("head; } ring", "head, tail; } ring"), "its 'ring' is not", [], 8),
            (
                RING.replace("head; } ring", "head, tail; } ring"),
                "its 'ring' is not",
                ["-Wl,-S"],
                None,
            ),
            (RING.replace("int head", "unsigned head"), "its DWARF is not", [], 4),
        ):
            self.call("gcc", *flags, "-o", "prog", "main.o", self.compile("ring", linked))
            self.quietly("ctfconvert", self.compile("ring", RING))
            said = self.call("ctfmerge", "-o", "prog", "main.o", "ring.o").stderr
            self.assertRegex(said, f"^[^\n]*ring.o is left out: {doubt}[^\n]*\n$")
            found = self.sound("prog").parent.type("struct ring")
            self.assertEqual(found and found.size, expected)
        self.assertEqual(repr(found.member("head").type), "unsigned int")

    def test_files_that_are_not_part_of_the_program(self):
        self.call("gcc", "-shared", "-o", "libring.so", self.compile("ring", RING, "-fPIC"))
        self.quietly(
            "ctfconvert", "libring.so", self.compile("other", "struct other { int x; } other;")
        )
        self.call("gcc", "-o", "prog", "main.o", "libring.so")
        self.assertIsNone(self.merge("main.o", "libring.so").type("struct ring"))
        self.fails(
            "other.o is left out: none of its",
            "ctfmerge",
            "--strict",
            "-o",
            "prog",
            "main.o",
            "other.o",
        )

    def test_merging_a_stripped_file_again_keeps_every_symbol(self):
        self.call(
            "gcc", "-o", "prog", "main.o", "ring.o", self.compile("s", "static int s; int *p = &s;")
        )
        self.quietly("ctfconvert", "prog")
        before = set(self.sound("prog").parent.variables)
        self.call("strip", "prog")
        self.assertEqual(set(self.merge().variables), before)

    def test_a_dropped_static_lends_no_type_to_its_namesake(self):
        flags = ["-ffunction-sections", "-fdata-sections"]
        for folder, kind, user in (("x", "int", "dead"), ("y", "float", "main")):
            self.write(f"{folder}/u.c", f"static {kind} st; int {user}(void) {{ return st++; }}")
            self.call("gcc", "-g", *flags, "-c", f"{folder}/u.c", "-o", f"{folder}.o")
            self.quietly("ctfconvert", "--exclude-from-link", f"{folder}.o")
        self.call("gcc", "-Wl,--gc-sections,-S", "-o", "prog", "x.o", "y.o")
        said = self.call("ctfmerge", "-o", "prog", "x.o", "y.o").stderr
        self.assertIn("'st' is defined with two different types", said)
        self.assertFalse([d for d in self.sound("prog").dicts.values() if "st" in d.variables])

    def test_a_weak_definition_that_another_language_overrides(self):
        weak = "__attribute__((weak)) int v = 1; int main(void) { return v; }"
        self.quietly("ctfconvert", "--exclude-from-link", self.compile("weak", weak))
        self.write("strong.cc", "double v[4] = {2};")
        self.call("g++", "-c", "strong.cc")
        self.call("gcc", "-s", "-o", "prog", "weak.o", "strong.o")
        self.assertEqual(set(self.merge("weak.o", "strong.o").variables) - {"main"}, set())

    def test_dwarf_is_preferred_to_the_compilers_own_ctf(self):
        huge = "struct huge { char a[1 << 29]; int last; } *huge; int main(void) { return 0; }"
        self.compile("huge", huge, "-gctf")
        for flags in ([], ["-s"]):
            self.call("gcc", *flags, "-o", "prog", "huge.o")
            self.assertEqual(self.merge("huge.o").type("struct huge").size, (1 << 29) + 4)

    def test_a_symbol_that_was_renamed_after_converting(self):
        self.quietly("ctfconvert", "--exclude-from-link", "ring.o", "main.o")
        self.call("objcopy", "--redefine-sym", "ring=my_ring", "ring.o")
        self.call("gcc", "-o", "prog", "main.o", "ring.o")
        self.fails("'my_ring'.*renamed", "ctfmerge", "--strict", "-o", "prog", "main.o", "ring.o")
        self.quietly("ctfconvert", "--exclude-from-link", "ring.o")
        self.assert_symbols(self.merge("main.o", "ring.o"), my_ring="struct ring")

    def test_a_label_that_names_a_library(self):
        self.call("ar", "rc", "libring.a", "ring.o")
        self.call("gcc", "-o", "prog", "main.o", "libring.a")
        said = self.call("ctfmerge", "-o", "prog", "main.o", "-lring").stderr
        self.assertIn("-lring sets a label; to merge the library, name ./libring.a", said)
        self.merge("main.o", "-lrelease7")

    def test_a_declaration_casts_no_vote(self):
        for defined, declared in itertools.permutations(("int", "char")):
            sources = {
                "a": f"typedef {defined} slot; slot first, second;",
                "b": f"typedef {declared} slot; extern slot *second;"
                " int main() { return *second; }",
            }
            objects = self.objects(sources)
            self.link(*objects)
            winners = {repr(found.parent.type("slot").ref) for found in self.both_ways(objects)}
            self.assertEqual(len(winners), 1)


def project(chance):
    """Units call later ones. Each has its own types, and names that others use differently."""
    count = chance.randint(4, 8)
    scalars = ["char", "short", "long", "double"]
    sources = {}
    for n in range(count):
        callees = [m for m in range(n + 1, count) if chance.random() < 0.35]
        lines = [
            f"struct job {{ {chance.choice(scalars)} id; }};",
            f"struct own{n} {{ int x[{n + 1}]; }};",
        ]
        lines += [
            f"struct own{n} data{n}; static volatile struct job state;"
            f" long spare{n}(long a) {{ return a; }}"
        ]
        lines += [f"int call{m}(struct job *);" for m in callees]
        body = " + ".join([f"data{n}.x[0]++", "state.id", *(f"call{m}(0)" for m in callees)])
        if chance.random() < 0.3:
            lines.append(f"__attribute__((weak)) {chance.choice(scalars)} tunable = 1;")
            body += " + tunable++"
        lines.append(
            f"int {f'call{n}(struct job *job)' if n else 'main(void)'} {{ return {body}; }}"
        )
        sources[f"u{n}"] = "\n".join(lines)
    return sources


class RandomProjects(builds.Builds):
    def meaning(self, file):
        """Each symbol's name, with the layout of each type that some dictionary gives it."""

        def layout(each):
            each = each.resolved()
            parts = [each.ref, *each.parameters, *(member.type for member in each.members)]
            return each.kind, each.size, tuple(layout(part) for part in parts if part)

        dicts = self.sound(file).dicts.values()
        return {
            (name.split(".")[0], layout(of))
            for each in dicts
            for name, of in each.variables.items()
        }

    def build(self, output, launcher, compile_flags, link_flags, direct, sources):
        self.call("rm", "-f", "libx.a")
        self.quietly(
            *launcher, "gcc", "-w", *compile_flags, "-c", *(f"{name}.c" for name in sources)
        )
        objects = [f"{name}.o" for name in sources]
        if output == "merged" and "-flto" not in compile_flags:
            self.quietly("ctfconvert", "--exclude-from-link", *objects[::2])
        self.call("gcc-ar", "rc", "libx.a", *objects[direct:])
        operands = [*objects[:direct], "libx.a"]
        return operands, self.call(*launcher, "gcc", *link_flags, "-o", output, *operands).stderr

    def test_three_routes_agree_or_say_why_not(self):
        exact = 0
        for seed in (*range(22), 113, 144):
            chance = random.Random(seed)
            sources = project(chance)
            for name, text in sources.items():
                self.write(f"{name}.c", text)
            linker, direct = LINKERS[seed % 4], chance.randint(1, 3)
            flags = ["-flto"] * (linker != "lld" and chance.random() < 0.35)
            collects, strip = chance.random() < 0.4, ["-s"] * (chance.random() < 0.4)
            flags += ["-ffunction-sections", "-fdata-sections"] * collects
            link = [f"-fuse-ld={linker}", *flags, *["-Wl,--gc-sections"] * collects]
            self.build("whole", [], ["-g", *flags], link, direct, sources)
            in_doubt = "tunable" in self.call("ctfconvert", "-v", "whole").stderr
            truth = self.meaning("whole")
            said = {
                "launched": self.build(
                    "launched",
                    ["ctfcc"],
                    ["-g"] * (seed % 3 == 0) + flags,
                    link + strip,
                    direct,
                    sources,
                )[1]
            }
            operands, _ = self.build("merged", [], ["-g", *flags], link + strip, direct, sources)
            said["merged"] = self.call("ctfmerge", "-o", "merged", *operands).stderr
            for file, warning in said.items():
                with self.subTest(seed=seed, file=file, link=link + strip):
                    found = self.meaning(file) if ".ctf" in self.elf(file).sections else set()
                    # A stripped file does not tell what the linker dropped.
                    if strip and (collects or "-flto" in flags):
                        is_kept = in_doubt or "tunable" in dict(truth)
                        found -= {
                            each for each in found - truth if each[0] != "tunable" or not is_kept
                        }
                    # mold's symbol table tells whose weak symbol it kept, and DWARF does not.
                    if in_doubt and linker == "mold":
                        found -= {each for each in found if each[0] == "tunable"}
                    self.assertEqual(found - truth, set())
                    self.assertTrue(found == truth or warning, truth - found)
                    exact += found == truth and not warning
        self.assertGreater(exact, 30)
