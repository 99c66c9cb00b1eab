"""Random libraries, changed in ways whose verdict is known. CTFKIT_LIBRARIES sets how many."""

import json
import os
import random

from support.harness import Case

# Each with another spelling, and a type that cannot stand in for it.
SCALARS = [
    ("int", "const int_t", "float"),
    ("long long", "int64_t", "double"),
    ("unsigned short", "uint16_t", "short"),
    ("double", "volatile double", "long long"),
    ("char *", "const char *", "double *"),
    ("unsigned char", "uint8_t", "unsigned"),
]
USES = [
    "void use_{0}(struct {0} *p) {{}}",
    "void use_{0}(struct {0} s) {{}}",
    "struct {0} use_{0}[2];",
    "struct {0} **use_{0}(void) {{ return 0; }}",
    "void use_{0}(int (*call)(const struct {0} *)) {{}}",
    "struct outer_{0} {{ char c; struct {0} s; int z; }} *use_{0};",
]
BREAKING = ["retype", "swap", "grow", "drop", "renumber"]
HARMLESS = ["none", "respell", "rename", "group", "append"]


def make(rng, name):
    """Gives the old source, the new one, and the names that must be reported as broken."""
    rows = [rng.choice(SCALARS) for _ in range(rng.randint(2, 7))]
    old = [f"{row[0]} m{i};" for i, row in enumerate(rows)]
    values = [f"{name}_{i}" for i in range(rng.randint(1, 4))]
    new, new_values, at = list(old), list(values), rng.randrange(len(rows) - 1)
    change = rng.choice(BREAKING + HARMLESS)
    if change in ("retype", "respell"):
        new[at] = f"{rows[at][2 if change == 'retype' else 1]} m{at};"
    elif change == "swap":
        new[at : at + 2] = old[at + 1], old[at]
    elif change == "grow":
        new.insert(at, "long long extra[2];")
    elif change == "drop":
        new = ["char first[16];"] + new
        old, new = new, old
    elif change == "rename":
        new[at] = f"{rows[at][0]} other;"
    elif change == "group":
        new[at] = f"struct {{ {old[at]} }} {rng.choice(['', 'group'])};"
    elif change != "none":
        new_values.insert(0 if change == "renumber" else len(values), f"{name}_new")
    use = rng.choice(USES).format(name)
    sources = [
        f"enum e{name} {{ {', '.join(enumerators)} }};"
        f"struct {name} {{ {' '.join(members)} enum e{name} e; }}; {use}\n"
        for members, enumerators in ((old, values), (new, new_values))
    ]
    broken = [f"e{name}" if change == "renumber" else name] if change in BREAKING else []
    return (*sources, broken)


class RandomLibraries(Case):
    def test_no_break_missed_and_no_false_alarm(self):
        for seed in range(int(os.environ.get("CTFKIT_LIBRARIES", "4"))):
            rng = random.Random(seed)
            parts = [make(rng, f"s{i}") for i in range(100)]
            for index, name in enumerate(("old", "new")):
                head = "#include <stdint.h>\ntypedef int int_t;\n"
                self.write("x.c", head + "".join(part[index] for part in parts))
                flags = [rng.choice(["gcc", "clang"]), f"-gdwarf-{rng.randint(3, 5)}"]
                self.call(*flags, "-w", "-shared", "-fPIC", "-o", name, "x.c")
            self.quietly("ctfdiff", "--abi", "--write-baseline=base", "old")
            for old in ("old", "base"):
                result = self.call("ctfdiff", "--abi", "--json", old, "new", status=1)
                found = sorted(each["name"] for each in json.loads(result.stdout)["breaks"])
                self.assertEqual(found, sorted(name for part in parts for name in part[2]), seed)
