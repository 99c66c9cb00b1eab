"""ctfdump --reorganize, judged by what the compiler makes of the order that it prints."""

import itertools
import random
import re

from support.harness import Case

PLAIN = ["char {}", "short {}", "int {}", "long long {}", "char {}[3]", "void *{}", "short {}[3]"]


def member(rng, name):
    base, bits = rng.choice([("unsigned char", 8), ("int", 32), ("long long", 64)])
    is_plain = rng.random() < 0.7
    return rng.choice(PLAIN).format(name) if is_plain else f"{base} {name}:{rng.randint(1, bits)}"


class Reorganize(Case):
    def show(self, source, *options, flags=()):
        self.compile("x", source, "-fno-eliminate-unused-debug-types", *flags)
        self.quietly("ctfconvert", "x.o")
        return self.quietly("ctfdump", "--type=s[0-9]*", *options, "x.o")

    def test_the_compiler_lays_it_out_as_printed(self):
        rng = random.Random(1)
        bodies = [[member(rng, f"m{i}") for i in range(rng.randint(1, 9))] for _ in range(200)]
        source = "".join(f"struct s{i} {{ {'; '.join(b)}; }};\n" for i, b in enumerate(bodies))
        for flags in ([], ["-m32"]):
            printed = self.show(source, "--reorganize", flags=flags)
            self.assertGreater(printed.count("this order saves"), 50)
            again = self.show(printed, flags=flags)
            self.assertEqual(again, re.sub(r"\t/\* (this order|no order).*\n", "", printed))

    def test_no_order_of_plain_members_is_better(self):
        rng = random.Random(2)
        for _ in range(5):
            body = [rng.choice(PLAIN).format(f"m{i}") for i in range(5)]
            orders = itertools.permutations(body)
            source = "".join(f"struct s{i} {{ {'; '.join(b)}; }};" for i, b in enumerate(orders))
            least = min(map(int, re.findall(r"size: (\d+)", self.show(source))))
            sizes = re.findall(r"size: (\d+)", self.show(source, "--reorganize"))
            self.assertEqual(set(sizes), {str(least)})

    def test_what_must_stay(self):
        for body, expected in {
            "{ char a; long b; char c; long rest[]; }": r"(?s)rest\[0?\];[^;]*saves 8 bytes of 24",
            "__attribute__((packed)) { char a; long b; char c; }": "no order",
            "{ char a; _Alignas(64) char b; char c[70]; }": r"(?s) b; +/\* +0 .*size: 128",
        }.items():
            self.assertRegex(self.show(f"struct {body} typedef s0;", "--reorganize"), expected)
        self.call("ctfdump", "--list", "--reorganize", "x.o", status=2)
