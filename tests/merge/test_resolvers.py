"""An IFUNC has the type that its resolver returns."""

from support.builds import Builds

SUM = "(* const struct span, int) long int"
SOURCE = """struct span { long length; }; typedef long summer(const struct span *, int);
    static long slow(const struct span *s, int seed) { return s->length + seed; }
    static summer *pick(void) { return slow; }
    static void *pick_anything(void) { return slow; }
    static void (*pick_any_function(void))(void) { return (void *)slow; }
    summer sum __attribute__((ifunc("pick"))), twin __attribute__((weak, alias("sum")));
    summer vague __attribute__((ifunc("pick_anything")));
    summer generic __attribute__((ifunc("pick_any_function")));

    /* As glibc writes it: the resolver bears the function's name. */
    summer *named_pick(void) __asm__("named");
    summer *named_pick(void) { return slow; }
    __asm__(".type named, %gnu_indirect_function");"""


class Resolvers(Builds):
    def test_by_either_route_and_compiler(self):
        for cc in ("gcc", "clang"):
            source = SOURCE if cc == "gcc" else SOURCE.replace('alias("sum")', 'ifunc("pick")')
            objects = [self.compile("a", source, "-fPIC", cc=cc)]
            self.call(cc, "-shared", "-o", "prog", *objects)
            for found in self.both_ways(objects):
                types = {name: repr(of) for name, of in found.parent.variables.items()}
                self.assertEqual([types.get(name) for name in ("sum", "twin")], [SUM] * 2)
                self.assertEqual(types["pick"], "() * summer")
                self.assertFalse({"vague", "generic"} & types.keys())
                if cc == "gcc":
                    self.assertEqual(types["named"], SUM)

    def test_from_gccs_own_ctf(self):
        self.write("a.c", SOURCE.partition("/*")[0])
        self.call("gcc", "-w", "-gctf", "-fPIC", "-c", "a.c")
        self.call("gcc", "-shared", "-o", "prog", "a.o")
        self.call("ctfmerge", "-o", "prog", "a.o")
        self.assertEqual(repr(self.sound("prog").parent.variable("sum")), SUM)

    def test_btf_lists_none(self):
        self.quietly("ctfconvert", "--format=btf", self.compile("a", SOURCE, "-fPIC"))
        self.quietly("ctfdump", "--check", "--strict", "a.o")
        self.assertNotIn("FUNC 'sum'", self.quietly("bpftool", "btf", "dump", "file", "a.o"))
