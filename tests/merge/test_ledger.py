"""Every symbol and every definition ends in one class, and what matches nothing is reported."""

from support import harness
from support.builds import Builds

MAIN = "int main(void) { return 0; }"


def routine(name):
    return f".globl {name}; .type {name}, @function; {name}: ret; .size {name}, 1\n"


class Classes(Builds):
    def test_each_class_that_is_no_loss(self):
        source = """register unsigned long stack __asm__("rsp");
            static __attribute__((noinline)) int scaled(int n, int by) { return n * by; }
            static void *choose(void) { return 0; }
            int picked(char) __attribute__((ifunc("choose")));
            __attribute__((weak)) long value = 1; int unused(void) { return 1; }
            int by_hand(); __thread int mine;
            int main(int n) { static int calls; return scaled(n, 77) + picked(1) + by_hand()
                + calls++ + value + mine + stack; }"""
        self.compile("a", source, "-O3", "-ffunction-sections", "-std=gnu17")
        self.compile("b", "long value = 2;")
        self.link("a.o", "b.o", self.assemble("c", routine("by_hand")), "-Wl,--gc-sections")
        self.quietly("ctfconvert", "--strict", "-o", "out", "prog")
        symbols, definitions = self.ledger("ctfconvert", "-o", "out", "prog")
        self.assertEqual(symbols, {"typed": 4, "generated": 2, "indirect": 1, "foreign": 2})
        self.assertEqual(definitions, {"bound": 4, "remade": 1, "discarded": 1, "unnamed": 1})

        symbols, _ = self.ledger("ctfconvert", "--format=illumos", "prog")
        self.assertEqual((symbols["typed"], symbols["slotless"]), (3, 1))

    def test_variables_that_clang_shrinks_or_splits(self):
        source = """static int flag, bit; static struct { int a; long b; } pair;
            static _Bool done, first = 1;
            void set(int n) { flag = 5; bit = done = 1; first = 0; pair.a += n; pair.b -= n; }
            int main(void) { return flag + bit + done + first + pair.a * pair.b; }"""
        self.compile("a", source, "-O2", cc="clang")
        typed = {"set": "(int) void", "main": "() int", "done": "_Bool"}
        self.assert_typed(self.convert("a.o").parent, typed)
        expected = ({"typed": 3, "generated": 5}, {"bound": 3, "remade": 4})
        self.assertEqual(self.ledger("ctfconvert", "a.o"), expected)

    def test_stripped_statics_are_no_loss(self):
        self.link(self.compile("a", "static int own; int main(void) { return own++; }"))
        self.call("objcopy", "--strip-symbol=own", "prog")
        self.assert_typed(self.convert("prog").parent, {"main": "() int"})
        self.assertEqual(self.ledger("ctfconvert", "prog").definitions, {"bound": 1, "unnamed": 1})

    def test_a_merge_keeps_the_same_account(self):
        objects = self.objects({"a": "int gone(void) {}", "b": MAIN}, "-ffunction-sections")
        self.link(*objects, "-Wl,--gc-sections")
        self.quietly("ctfconvert", *objects)
        expected = ({"typed": 1}, {"bound": 1, "unnamed": 1})
        self.assertEqual(self.ledger("ctfmerge", "-o", "prog", *objects), expected)


class Losses(Builds):
    def test_a_broken_rule_is_noticed(self):
        broken = harness.BUILD / "tests" / "ctfconvert-broken-rule"
        source = """static long own __asm__("label"); long *all = &own;
            int one(void) { return 7; } unsigned twin(void) { return 7; }"""
        self.compile("a", source + MAIN, "-ffunction-sections")
        self.link("a.o", "-fuse-ld=lld", "-Wl,--icf=all")
        self.assertEqual(self.ledger("ctfconvert", "prog"), ({"typed": 5}, {"bound": 5}))

        said = self.call(broken, "-v", "prog").stderr
        self.assertIn("a.c: 'label' holds the C definition of 'own'", said)
        self.assertIn("a.c: 'twin' has a C definition that does not match", said)
        self.assertIn("warning: 2 symbols left untyped", said)
        expected = ({"typed": 3, "lost": 2}, {"bound": 3, "lost": 2})
        self.assertEqual(self.ledger(broken, "prog"), expected)
        self.fails("2 symbols", broken, "--strict", "prog")

    def test_addresses_that_match_no_symbol(self):
        self.link(self.compile("a", f"static long own; long *all = &own; {MAIN}"))
        self.call("objcopy", "--change-addresses=0x100000", "prog")
        said = self.call("ctfconvert", "-v", "-o", "out", "prog").stderr
        for name in ("own", "all", "main"):
            self.assertRegex(said, f"a.c: '{name}' has a C definition that does not match")
        self.assertIn("warning: 3 symbols left untyped", said)
        self.assert_typed(self.sound("out").parent, {})
        self.assertEqual(self.ledger("ctfconvert", "-o", "out", "prog"), ({"lost": 3}, {"lost": 3}))
        self.fails("3 symbols", "ctfconvert", "--strict", "prog")
        self.assertNotIn(".ctf", self.elf("prog").sections)

    def test_declarations_must_agree(self):
        self.assemble("c", routine("same") + routine("differs"))
        use = "int {}(void) {{ return same(0) + differs(0); }}"
        sources = {
            "a": "int same(const char *), differs(int);" + use.format("main"),
            "b": "typedef char *text; int same(text), differs(long);" + use.format("other"),
        }
        self.link(*self.objects(sources, "-O2"), "c.o")
        found = self.convert("prog", warning="1 symbol .*'differs' has no C definition, and is")
        self.assert_symbols(found.parent, same="(* const char) int", differs=None)

    def test_bare_ctf_never_replaces_a_linked_file(self):
        self.link(self.compile("a", MAIN))
        self.quietly("ctfconvert", "a.o")
        self.call("cp", "prog", "other")
        before = self.read("prog")
        for command in (["ctfmerge", "a.o"], ["ctfconvert", "other"], ["ctfconvert", "prog"]):
            self.fails("prog: .*would overwrite", *command, "--raw", "-o", "prog")
            self.assertEqual(self.read("prog"), before)
