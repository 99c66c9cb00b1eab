"""Types that earlier units had are not translated again. libdwarf's route takes no short cut."""

import os
import re

from support import harness, sources

PROGRAMS = int(os.environ.get("CTFKIT_GRAPHS", 8))
ALL_TYPES = "-fno-eliminate-unused-debug-types"


class Repeats(harness.Case):
    def link(self, texts, *flags, cc="gcc", names=None):
        for number, text in enumerate(texts):
            source = self.write(f"{names[number] if names else number}.c", text).name
            self.call(cc, "-g", "-w", "-fPIC", *flags, "-c", source, "-o", f"{number}.o")
        self.call("ld", "-shared", "-o", "lib.so", *(f"{n}.o" for n in range(len(texts))))

    def outcome(self, *command):
        result = self.call(*command, "--stats", "-v", "-o", "out")
        stats = re.sub(r"  (seconds|repeats):.*", "", result.stdout)
        repeats = re.search(r"repeats: +(\d+)", result.stdout)
        return (self.read("out"), result.stderr, stats), int(repeats[1])

    def repeats(self, *arguments):
        """How many there were with one thread. No route may show in bytes or messages."""
        reference, none = self.outcome(*arguments, "--dwarf-reader=libdwarf")
        self.assertEqual(none, 0)
        for threads in ("-j3", "-j1"):
            found, count = self.outcome(*arguments, threads)
            self.assertEqual(found[1:], reference[1:])
            self.assertTrue(found[0] == reference[0], "the bytes differ")
        return count

    def alike(self):
        counts = [
            self.repeats("ctfconvert", "--raw", *each, "lib.so") for each in ([], ["--format=btf"])
        ]
        return min(counts)

    def test_random_programs(self):
        total = 0
        for seed in range(PROGRAMS):
            flags = [[ALL_TYPES], ["-O2"], [ALL_TYPES, "-gdwarf-3"]][seed % 3]
            names = ["a", "b", "a", "c", "d", "a"] if seed % 5 == 4 else None
            with self.subTest(seed=seed):
                compiler = ("gcc", "clang")[seed % 2]
                self.link(sources.program(seed, 6), *flags, cc=compiler, names=names)
                total += self.alike()
        self.assertGreater(total, 10 * PROGRAMS)

    def test_modules_repeat_their_kernel(self):
        self.link(sources.program(2, 5), ALL_TYPES)
        self.call("ld", "-shared", "-o", "vmlinux", "0.o")
        for number in range(1, 5):
            self.write(f"modules/m{number}.ko", self.read(f"{number}.o"))
        self.assertGreater(self.repeats("ctfconvert", "--kernel", "vmlinux", "modules"), 10)

    def test_one_field_tells_two_types_apart(self):
        base = "typedef {0} t; struct s {{ t {1}{2}; {3} }} {4}; enum e {{ A = {5} }};"
        usual = ["int", "m", " : 3", "char c[2];", "", "1"]
        others = ["unsigned", "n", " : 4", "char c[3];", "__attribute__((aligned(16)))", "2"]
        texts = [base.format(*usual)] * 2
        texts += [base.format(*usual[:n], other, *usual[n + 1 :]) for n, other in enumerate(others)]
        self.link(texts, ALL_TYPES)
        self.assertGreater(self.alike(), len(texts))
        stats = self.quietly("ctfconvert", "-j1", "--stats", "--raw", "-o", "out", "lib.so")
        self.assertIn("struct s: 6 definitions", stats)
        self.assertIn("enum e: 2 definitions", stats)

    def test_each_unit_reports_its_own_loss(self):
        text = "enum wide { FAR = 1L << 40 }; struct s { enum { FARTHER = 1L << 50 } m; int n; };"
        self.link([text] * 3, ALL_TYPES)
        self.assertGreater(self.alike(), 0)

    def test_a_repeat_clashes_with_a_local_type(self):
        common = "struct s { int m; }; typedef struct s *t;"
        local = "void *f(void) { static struct s { char c; } own; return &own; }"
        parameter = "int g(struct p { long l; } *p) { return !p; } struct p { int i; } v;"
        self.link([common, common, common + local, common + parameter, common], ALL_TYPES)
        self.assertGreater(self.alike(), 0)

    def test_a_repeated_flexible_array_may_be_filled(self):
        text = "struct s {{ int n, all[]; }}; typedef struct s t; t v{} = {{2, {{1, 2}}}};"
        self.link([text.format(number) for number in range(3)])
        self.assertGreater(self.alike(), 0)
        self.assert_symbols(self.convert("lib.so").parent, v0="t", v2="t")

    def test_units_of_one_name_keep_their_order(self):
        common = "".join(f"struct s{n} {{ struct s{(n + 1) % 9} *m; }};" for n in range(9))
        texts = [f"{common} struct own {{ char c[{n + 1}]; }};" for n in range(6)]
        self.link([common, common, *texts], ALL_TYPES, names=["a", "b", *["util"] * 6])
        self.assertGreater(self.alike(), 0)
