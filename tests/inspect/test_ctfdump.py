"""ctfdump's listings, its JSON, --type, --symbol, --conflicts and -u."""

import json
import os
import signal
import subprocess

from support import harness
from support.forge import Forge, archive

SOURCE = """
enum colour { RED, BLUE = -1 };
typedef struct { short x, y; } point;
struct shape {
    char tag;
    long area;
    unsigned filled:1;
    enum colour hue:3;
    union { point at; char raw[4]; };
    int (*draw)(const struct shape *, ...);
    char last;
};
struct shape square;
const char *const names[2][3];
int scale(point *p, double by) { return 0; }
"""
HOSTILE = 'a\x1b[2J*/\n"\\\udcff\u202e\u00e9'


def sample(dialect, order="<"):
    forge = Forge(dialect, order)
    number = forge.integer()
    node = forge.record("node", 16, [("next", 3, 0), ("count", number, 68)])
    forge.pointer(node)
    forge.array(3, 2)
    forge.pointer(forge.function(number, 3, 0))
    forge.enum("e", [("A", -1)])
    forge.label("v1", forge.typedef("node_t", node))
    return forge


class Listings(harness.Case):
    def dump(self, content, *options):
        self.write("f.ctf", content)
        return self.quietly("ctfdump", *options, "f.ctf")

    def test_illumos_layout(self):
        self.assertEqual(
            self.dump(sample("illumos").build(), "-t").split("\n"),
            [
                "",
                "- Types " + "-" * 73,
                "",
                "  <1> int encoding=SIGNED offset=0 bits=32",
                "  <2> struct node (16 bytes)",
                "\tnext type=3 off=0 bits (0.0 bytes)",
                "\tcount type=1 off=68 bits (8.4 bytes)",
                "",
                "  <3> struct node * refers to 2",
                "  <4> struct node *[2] contents: 3, index: 1",
                "  <5> int () returns: 1 args: (3, ...)",
                "  <6> int (*)() refers to 5",
                "  <7> enum e",
                "\tA = -1",
                "",
                "  <8> typedef node_t refers to 2",
                "",
            ],
        )

    def test_freebsd_layout(self):
        text = self.dump(sample("freebsd").build(), "-lt")
        self.assertIn("- Label Table " + "-" * 64 + "\n\n      8 v1\n", text)
        self.assertIn("  <2> STRUCT node (16 bytes)\n\tnext type=3 off=0\n", text)
        self.assertIn("  <4> ARRAY (anon) content: 3 index: 1 nelems: 2\n\n", text)
        self.assertIn("  <5> FUNCTION (anon) returns: 1 args: (3, 0)\n", text)

    def test_version_2_from_freebsd_is_recognised_and_the_layout_can_be_chosen(self):
        forge = Forge("illumos")
        forge.add("integer", "int", 4, forge.pack("I", 1 << 24 | 32), count=1)
        self.assertIn("<1> INTEGER int ", self.dump(forge.build(), "-t"))
        self.assertIn("<1> int encoding", self.dump(forge.build(), "-t", "--layout=illumos"))

    def test_byte_order_and_compression_do_not_show(self):
        for dialect in ("gnu", "freebsd", "illumos"):
            self.assertEqual(
                self.dump(sample(dialect, ">").build(compress=True), "-lts"),
                self.dump(sample(dialect).build(), "-lts"),
            )

    def test_symbols_are_named_from_the_symbol_table(self):
        self.compile("a", "int count; int get(int n, ...) { return n; }")
        self.quietly("ctfconvert", "--format=illumos", "a.o")
        text = self.quietly("ctfdump", "-df", "a.o")
        self.assertRegex(text, r"\n  \[0\] (\d) {9}count \(\d+\)\n")
        self.assertRegex(text, r"\n  \[0\] get \(\d+\) returns: (\d) args: \(\1, \.\.\.\)\n")
        text = self.quietly("ctfdump", "-f", "--layout=freebsd", "a.o")
        self.assertRegex(text, r"\n  \[0\] FUNC \(get\) returns: (\d) args: \(\1, 0\)\n")

    def test_statistics_and_sizes(self):
        content = sample("gnu").build()
        text = self.dump(content, "-S")
        self.assertIn("  total number of pointers            = 2\n", text)
        self.assertIn("  average number of struct members    = 2.00\n", text)
        self.assertRegex(text, r"\n    structs += 36 ")
        self.assertRegex(text, rf"\n  bytes as stored += {len(content)} +100.0%")
        self.assertNotIn("Sizes", self.dump(sample("illumos").build(), "-S"))
        self.assertRegex(self.dump(sample("illumos").build(), "--sizes"), r"structs += 24 ")

    def test_json(self):
        self.compile("a", SOURCE, "-gctf")
        (found,) = json.loads(self.quietly("ctfdump", "--json", "a.o"))["dictionaries"]
        types = {each["id"]: each for each in found["types"]}
        shape = types[next(each["type"] for each in found["objects"] if each["name"] == "square")]
        self.assertEqual((found["dialect"], found["version"]), ("gnu", 4))
        self.assertEqual((shape["name"], shape["size"]), ("shape", 40))
        self.assertEqual([m["bit_offset"] for m in shape["members"]][:4], [0, 64, 128, 129])
        self.assertEqual(types[shape["members"][3]["type"]]["bits"], 3)
        self.assertEqual(types[found["functions"][0]["parameters"][1]]["name"], "double")
        self.assertEqual(sum(found["bytes"]["kinds"].values()), found["bytes"]["sections"]["types"])

    def test_names_stay_text(self):
        forge = Forge()
        forge.variable(HOSTILE, forge.record(HOSTILE, 4, [(HOSTILE, 2, 0)]))
        forge.integer()
        shown = r'a\x1b[2J*\x2f\x0a"\x5c\xff\xe2\x80\xae' + "\u00e9"
        for options in ([], ["--layout=freebsd"], [f"--type={HOSTILE}"], [f"--symbol={HOSTILE}"]):
            text = self.dump(forge.build(), *options)
            self.assertIn(shown, text)
            self.assertNotIn("\x1b", text)
        text = self.dump(forge.build(), "--json", "-ts")
        self.assertTrue(text.isascii())
        name = json.loads(text)["dictionaries"][0]["types"][0]["name"]
        self.assertEqual(name, HOSTILE.replace("\udcff", "\ufffd"))

    def test_a_closed_pipe_ends_it_quietly(self):
        self.write("f.ctf", sample("gnu").build())
        for handler in (signal.SIG_DFL, signal.SIG_IGN):
            reader, writer = os.pipe()
            os.close(reader)
            result = subprocess.run(
                [harness.BUILD / "ctfdump", self.dir / "f.ctf"],
                stdout=writer,
                stderr=subprocess.PIPE,
                preexec_fn=lambda chosen=handler: signal.signal(signal.SIGPIPE, chosen),
                check=False,
            )
            os.close(writer)
            self.assertEqual(result.stderr, b"")
        self.fails("No space left", "sh", "-c", "ctfdump f.ctf > /dev/full")

    def test_misuse_and_missing_ctf(self):
        self.compile("a", "int x;")
        self.fails("a.o: File does not contain CTF data", "ctfdump", "a.o")
        self.fails("absent: No such file", "ctfdump", "absent")
        for options in (["-c", "-t"], ["--json", "-c"], ["--strict"], ["a.o"], ["--layout=x"]):
            self.fails("--help", "ctfdump", *options, "a.o", status=2)


class Families(harness.Case):
    def family(self, dialect):
        child = Forge(dialect, parent=".ctf")
        child.record("leaf", 8, [("up", 3, 0)])
        child.pointer(2)
        self.write("parent", sample(dialect).build())
        return child

    def test_a_child_is_listed_with_or_without_its_parent(self):
        self.write("child", self.family("illumos").build())
        self.assertIn("<32770> (unknown pointer) refers to 2", self.quietly("ctfdump", "child"))
        text = self.quietly("ctfdump", "-p", "parent", "child")
        self.assertIn("<32770> struct node * refers to 2", text)
        self.fails("child of '.ctf'; name that file with -p", "ctfdump", "-c", "child")
        self.assertIn("struct node *up;", self.quietly("ctfdump", "-cp", "parent", "child"))

    def test_a_wrong_parent_is_refused(self):
        child = self.family("illumos")
        child.parent_label = "v2"
        self.write("child", child.build())
        self.write("gnu", sample("gnu").build())
        self.fails("label 'v2', which parent lacks", "ctfdump", "-p", "parent", "child")
        self.fails("another dialect", "ctfdump", "-p", "gnu", "child")
        self.fails("itself a child", "ctfdump", "-p", "child", "child")

    def write_archive(self, name, compress):
        members = {".ctf": sample("gnu"), "/src/a.c": self.family("gnu")}
        self.write(name, archive({key: each.build(compress) for key, each in members.items()}))

    def test_members_of_an_archive(self):
        self.write_archive("all", True)
        text = self.quietly("ctfdump", "-t", "all")
        self.assertRegex(text, r"(?s)Dictionary 0: \.ctf\n.*node_t.* 1: /src/a\.c\n.*leaf")
        text = self.quietly("ctfdump", "-t", "--member=a.c", "all")
        self.assertIn("<2147483650> struct node * refers to 2", text)
        self.assertNotIn("node_t", text)
        self.assertIn("typedef", self.quietly("ctfdump", "--member=a.c", "--type=node_t", "all"))
        self.fails("no single archive member is named 'b.c'", "ctfdump", "--member=b.c", "all")

    def test_saving_uncompressed(self):
        self.write_archive("packed", True)
        self.write_archive("plain", False)
        self.write("out", "old").chmod(0o640)
        self.assertEqual(self.quietly("ctfdump", "-u", "out", "packed"), "")
        self.assertEqual(self.read("out"), self.read("plain"))
        self.assertEqual((self.dir / "out").stat().st_mode & 0o777, 0o640)
        self.quietly("ctfdump", "-u", "one", "--member=.ctf", "packed")
        self.assertEqual(self.read("one"), sample("gnu").build())
        self.quietly("sh", "-c", "ctfdump -u /dev/stdout packed | cmp - plain")
        os.mkfifo(self.dir / "fifo")
        self.fails("FIFO that nothing reads", "ctfdump", "-u", "fifo", "packed")
        self.fails("is an input", "ctfdump", "-u", "packed", "packed")
        self.fails("No such file", "ctfdump", "-u", "no/where", "packed")


class Queries(harness.Case):
    def show(self, *options):
        text = self.quietly("ctfdump", *options, "a.o")
        return [" ".join(line.split()) for line in text.splitlines()]

    def test_a_struct_has_offsets_sizes_and_holes_in_every_dialect(self):
        for dialect in ("gnu", "freebsd", "illumos"):
            self.quietly("ctfconvert", f"--format={dialect}", self.compile("a", SOURCE))
            lines = self.show("--type=struct shape")
            self.assertEqual(
                [line.replace("long int", "long") for line in lines],
                [
                    "struct shape {",
                    "char tag; /* 0 1 */",
                    "/* hole: 7 bytes */",
                    "long area; /* 8 8 */",
                    "unsigned int filled:1; /* 16:0 1 bit */",
                    "enum colour hue:3; /* 16:1 3 bits */",
                    "/* unused: 12 bits */",
                    "union {",
                    "point at; /* 18 4 */",
                    "char raw[4]; /* 18 4 */",
                    "}; /* 18 4 */",
                    "/* hole: 2 bytes */",
                    "int (*draw)(const struct shape *, ...); /* 24 8 */",
                    "char last; /* 32 1 */",
                    "/* padding: 7 bytes */",
                    "",
                    "/* size: 40, members: 7, holes: 2 (9 bytes) */",
                    "};",
                ],
            )

    def test_symbols_typedefs_and_enumerators(self):
        self.quietly("ctfconvert", self.compile("a", SOURCE))
        self.assertEqual(self.show("--symbol=scale"), ["int scale(point *, double);"])
        self.assertEqual(
            self.show("--symbol=names"), ["const char *const names[2][3]; /* size: 48 */"]
        )
        lines = self.show("--symbol=square")
        self.assertEqual(lines[:3], ["struct shape square;", "", "struct shape {"])
        lines = self.show("--type=point")
        self.assertEqual((lines[0], lines[-1]), ("typedef struct {", "} point;"))
        self.assertEqual(self.show("--type=BLUE")[:3], ["enum colour {", "RED = 0,", "BLUE = -1,"])
        self.fails("a.o: no type is named 'union shape'", "ctfdump", "--type=union shape", "a.o")
        self.fails("no symbol with a type is named 'x'", "ctfdump", "--symbol=x", "a.o")


class Conflicts(harness.Case):
    SHARED = """
    struct config { int id;
    #ifdef TRACE
        long traced;
    #endif
        char mode; };
    struct holder { struct config *config; };
    """

    def link(self, *options):
        objects = [
            self.compile("a", self.SHARED + "struct holder a; enum { IDLE = 1 } e;"),
            self.compile("b", self.SHARED + "struct holder b; int main(void) { return 0; }"),
            self.compile("c", self.SHARED + "struct holder c; enum m { IDLE = 9 } f;", "-DTRACE"),
        ]
        self.call("gcc", *objects, "-o", "prog")
        self.quietly("ctfconvert", *options, "prog")

    def test_one_struct_under_two_sets_of_macros(self):
        self.link()
        self.assertRegex(
            self.quietly("ctfdump", "--conflicts", "prog"),
            r"^struct config: 2 variants\n  1\. size 8\n     type \d+, shared by the other units\n"
            r"  2\. size 24\n     type \d+ in c\.c\n"
            r"     first difference from 1: member 'traced' added: long int at offset 8\n"
            r"struct holder: 2 variants\n(.*\n){4}"
            r".*: through member 'config', struct config: member 'traced' added.*\n"
            r"enumerator IDLE: 2 variants\n  1\. value 9 in enum m\n.*\n"
            r"  2\. value 1 in enum { IDLE }\n",
        )

    def test_a_single_dictionary_in_json(self):
        self.link("--format=illumos")
        found = json.loads(self.quietly("ctfdump", "--conflicts", "--json", "prog"))["conflicts"]
        self.assertEqual([each["name"] for each in found], ["config", "holder", "IDLE"])
        self.assertEqual(sorted(each["size"] for each in found[0]["variants"]), [8, 24])
        self.assertIn("'traced'", found[0]["variants"][1]["difference"])

    def test_equal_copies_are_one_variant(self):
        members = {".ctf": sample("gnu").build()}
        for unit, size in (("a.c", 4), ("b.c", 8), ("c.c", 4)):
            child = Forge(parent=".ctf")
            child.record("s", size, [("x", 1, 0)])
            members[unit] = child.build()
        self.write("all", archive(members))
        (found,) = json.loads(self.quietly("ctfdump", "--conflicts", "--json", "all"))["conflicts"]
        units = [[each["unit"] for each in one["definitions"]] for one in found["variants"]]
        self.assertEqual(units, [["a.c", "c.c"], ["b.c"]])
        self.assertEqual(found["variants"][1]["difference"], "size 4 -> 8")
        self.assertEqual(self.quietly("ctfdump", "--conflicts", "--member=.ctf", "all"), "")
