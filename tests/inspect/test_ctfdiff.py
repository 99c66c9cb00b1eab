"""ctfdiff: translations are equal, and each edit is named once."""

import itertools
import json

from support import harness
from support.forge import Forge

DIALECTS = ("gnu", "freebsd", "illumos")
LIBRARY = """
typedef unsigned int id_t;
enum mode { SLOW, FAST = 5 };
enum { LOW = 1, HIGH = 2 };
struct inner { int a; int b; };
struct outer { char tag; struct inner in; long after; id_t id; };
struct flags { id_t ready:1; enum mode mode:4; int level:5; unsigned whole:32; };
struct list { struct list *next; union { int n; char text[8]; } u; void (*free)(void *); };
struct opaque;
struct outer origin;
struct flags flags;
const short grid[2][3];
__thread int per_thread;
signed char tiny;
int (*old_style)();
enum later *undefined;
int push(struct list *list, enum mode mode) { return LOW; }
void *peek(struct outer *outer, struct opaque *opaque, ...) { return 0; }
"""

# An edit of LIBRARY, and the whole report.
EDITS = [
    ("int a; int b;", "int b; int a;", "struct inner changed", "member 'a': offset 0 -> 4",
     "member 'b': offset 4 -> 0", "reaches 2 symbols: origin, peek"),
    ("int b;", "float b;", "struct inner changed", "member 'b': type int -> float",
     "reaches 2 symbols: origin, peek"),
    ("int b;", "int c;", "struct inner changed", "member 'b': renamed b -> c",
     "reaches 2 symbols: origin, peek"),
    ("char tag;", "char tag, more;", "struct outer changed",
     "member 'more' added: char at offset 1", "reaches 2 symbols: origin, peek"),
    ("long after; id_t id;", "long after;", "struct outer changed",
     "member 'id' removed: id_t at offset 24", "size 32 -> 24", "reaches 2 symbols: origin, peek"),
    ("level:5", "level:6", "struct flags changed", "member 'level': bit-field width 5 -> 6",
     "reaches 1 symbol: flags"),
    ("text[8]", "text[7]", "struct list.u changed", "member 'text': type char [8] -> char [7]",
     "reaches 1 symbol: push"),
    ("(*free)(void *)", "(*free)(const void *)", "struct list changed",
     "member 'free': type void (*)(void *) -> void (*)(const void *)", "reaches 1 symbol: push"),
    ("LOW = 1, HIGH = 2", "NONE, LOW, HIGH = 3", "enum { LOW, ... } changed",
     "enumerator 'HIGH': value 2 -> 3", "enumerator 'NONE' added: 0"),
    ("mode mode) {", "mode mode, char c) {", "function push changed", "parameter 3 added: char"),
    (", enum mode mode)", ")", "function push changed", "parameter 2 removed: enum mode"),
    ("enum mode mode)", "int mode)", "function push changed", "parameter 2: type enum mode -> int"),
    ("void *peek", "char *peek", "function peek changed", "return type void * -> char *"),
    (", ...)", ")", "function peek changed", "variadic yes -> no"),
    ("signed char tiny", "int tiny[2]", "object tiny changed", "type char -> int [2]"),
    ("signed char tiny;", "", "object tiny removed"),
    ("struct flags flags;", "struct flags flags, more;", "object more added"),
]  # fmt: skip


class Diff(harness.Case):
    def build(self, name, source, dialect="gnu", *flags):
        self.compile("lib", source, *flags)
        self.quietly("ctfconvert", f"--format={dialect}", "-o", name, "lib.o")
        return name

    def differences(self, *arguments):
        result = self.call("ctfdiff", *arguments, status=1)
        self.assertEqual(result.stderr, "")
        return [line.strip() for line in result.stdout.splitlines()]

    def edited(self, old, new, *options):
        self.assertIn(old, LIBRARY)
        self.build("old", LIBRARY)
        self.build("new", LIBRARY.replace(old, new))
        return self.differences(*options, "old", "new")

    def test_translations_are_equal(self):
        self.compile("a", LIBRARY + "static int count; struct opaque { int a; } a;", "-fPIC")
        other = "struct inner { long z; }; struct outer { struct inner *p; } b; static char count;"
        self.compile("b", other + "enum mode { SLOW = 3 }; struct t { enum mode m:2; } t;", "-fPIC")
        self.call("gcc", "-shared", "a.o", "b.o", "-o", "lib")
        for dialect in DIALECTS:
            for output in (["-o", dialect], ["--raw", "-o", f"{dialect}.raw"]):
                self.quietly("ctfconvert", f"--format={dialect}", *output, "lib")
        for old, new in itertools.product(DIALECTS, repeat=2):
            self.assertEqual(self.quietly("ctfdiff", old, new), "")
            self.assertEqual(self.quietly("ctfdiff", "-t", old, f"{new}.raw"), "")
        self.assertIn("function push removed", self.differences("gnu", "illumos.raw"))

    def test_each_edit_is_named_across_dialects(self):
        for dialect in DIALECTS:
            self.build(dialect, LIBRARY, dialect)
        pairs = itertools.cycle(itertools.permutations(DIALECTS, 2))
        for (before, after, *report), (old, new) in zip(EDITS, pairs):
            with self.subTest(edit=after, old=old, new=new):
                self.build("new", LIBRARY.replace(before, after), new)
                self.assertEqual(self.differences(old, "new"), report)

    def test_what_only_gnu_can_express_counts_between_gnu_files(self):
        self.assertIn(
            "member 'ready': type id_t -> unsigned int", self.edited("id_t ready", "unsigned ready")
        )
        self.assertIn("type signed char -> char", self.edited("signed char", "char"))
        self.assertEqual(self.edited("__thread int per_thread;", ""), ["object per_thread removed"])

    def test_the_root_is_told_from_its_consequences(self):
        self.assertEqual(
            self.edited("int b;", "int b, c[3];"),
            [
                "struct inner changed",
                "member 'c' added: int [3] at offset 8",
                "size 8 -> 20",
                "reaches 2 symbols: origin, peek",
                "struct outer follows its member 'in': size 32 -> 40, 2 members moved",
            ],
        )
        self.assertEqual(
            self.edited("unsigned int id_t", "int id_t", "--max-symbols=1"),
            ["typedef id_t changed", "type unsigned int -> int", "reaches 3 symbols: origin, ..."],
        )

    def test_members_that_move_together_take_one_line(self):
        self.build("old", "struct s { int a, b, c, d; } v;")
        self.build("new", "struct s { int z, a, b, c, d; } v;")
        self.assertIn(
            "member 'a': offset 0 -> 4, and the next 3 members with it",
            self.differences("old", "new"),
        )

    def test_kinds_and_declarations(self):
        self.assertIn("kind struct -> union", self.edited("struct opaque", "union opaque"))
        self.assertEqual(
            self.edited("struct opaque;", "struct opaque { int x; };"),
            ["struct opaque added (the other file only declares it)"],
        )
        self.quietly("ctfdiff", "-fo", "old", "new")

    def test_narrowing(self):
        self.assertEqual(self.edited("FAST = 5", "FAST = 6", "-q"), [])
        for options in (["-T", "struct inner"], ["-F", "peek"], ["-O", "origin"], ["-l"]):
            self.quietly("ctfdiff", *options, "old", "new")
        self.assertEqual(
            self.differences("-F", "push", "old", "new"),
            ["enum mode changed", "enumerator 'FAST': value 5 -> 6", "reaches 1 symbol: push"],
        )
        self.assertIn("enum mode changed", self.differences("-Tlist", "-Tmode", "old", "new"))
        self.fails("neither file has the type 'nil'", "ctfdiff", "-Tnil", "old", "new", status=3)

    def test_integer_names_can_be_ignored(self):
        source = "#include <stdint.h>\nstruct s { int64_t n; } v;"
        self.build("wide", source, "illumos", "-ffreestanding")
        self.build("narrow", source, "illumos", "-ffreestanding", "-m32")
        self.assertIn("type long -> long long", self.differences("-Ts", "wide", "narrow"))
        self.quietly("ctfdiff", "-I", "-Ts", "wide", "narrow")

    def test_an_abi_gate(self):
        gate = ("--exported", "--ignore-added", "old", "new")
        source = "struct p { int a; }; static struct p own; int api(int n) { return own.a; }"
        self.build("old", source)
        self.build("new", source.replace("int a;", "long a;") + "int more;")
        self.quietly("ctfdiff", *gate)
        self.build("new", source.replace("api", "renamed"))
        self.assertEqual(self.differences(*gate), ["function api removed"])

    def test_json(self):
        self.edited("long after;", "long after:9;")
        report = json.loads(self.call("ctfdiff", "--json", "old", "new", status=1).stdout)
        (found,) = report["differences"]
        self.assertFalse(report["equal"])
        self.assertEqual((found["title"], found["symbols"]), ("struct outer", ["origin", "peek"]))
        self.assertEqual(
            [(each["what"], each["name"], each["old"], each["new"]) for each in found["changes"]],
            [
                ("width", "after", 0, 9),
                ("offset", "after", 128, 96),
                ("offset", "id", 192, 128),
                ("size", None, 32, 24),
            ],
        )
        self.assertEqual([each["name"] for each in report["symbols"]], ["peek", "origin"])
        self.assertTrue(json.loads(self.quietly("ctfdiff", "--json", "old", "old"))["equal"])

    def test_labels_and_parents(self):
        for name, size in (("old", 4), ("new", 8)):
            parent, child = Forge("illumos"), Forge("illumos", parent="base")
            shared = parent.record("shared", size, [])
            parent.record("unused", size, [])
            child.label(name, child.typedef("own", shared))
            self.write(f"{name}.base", parent.build())
            self.write(name, child.build())
        self.fails("name that file with -P", "ctfdiff", "-p", "old.base", "old", "new", status=3)
        self.quietly("ctfdiff", "-p", "old.base", "-P", "old.base", "old", "new")
        self.assertEqual(
            self.differences("-a", "-p", "old.base", "-P", "new.base", "old", "new"),
            ["struct shared changed", "size 4 -> 8", "label new added", "label old removed"],
        )

    def test_exit_statuses(self):
        self.fails("two files", "ctfdiff", "one", status=2)
        self.fails("one: No such file", "ctfdiff", "one", "two", status=3)
        self.fails("list: No such file", "ctfdiff", "@list", status=3)


class Gate(harness.Case):
    def library(self, name, source, *options):
        self.call("gcc", "-shared", "-o", name, self.compile("a", source, "-fPIC"))
        self.quietly("ctfconvert", *options, name)
        return name

    def test_an_export_without_a_type_may_not_go(self):
        bare = '__asm__(".text; .globl bare; .type bare, @function; bare: ret");'
        old, new = self.library("old", f"int g; {bare}"), self.library("new", "int g;")
        gate = ["ctfdiff", "--exported", "--ignore-added"]
        self.assertEqual(self.call(*gate, old, new, status=1).stdout, "function bare removed\n")
        self.assertIn("bare", self.call(*gate, "--json", old, new, status=1).stdout)
        self.quietly(*gate, new, old)

    def test_slots_that_have_lost_their_symbol_table(self):
        self.call("strip", "-o", "bare", self.library("old", "int g;", "--format=illumos"))
        self.fails("bare: .* that is gone", "ctfdiff", "--exported", "old", "bare", status=3)

    def test_a_base_type_is_found_by_any_spelling(self):
        self.quietly("ctfdiff", "-T", "unsigned long", self.library("a", "unsigned long g;"), "a")
        self.assertIn("long unsigned int", self.quietly("ctfdump", "--type=unsigned long", "a"))
