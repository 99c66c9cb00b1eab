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
    "struct outer_{0} *use_{0};",
]
BREAKING = ["retype", "swap", "grow", "drop", "renumber", "align", "vector", "code"]
HARMLESS = ["none", "respell", "rename", "group", "append", "private", "namesake", "options"]


def make(rng, name):
    """Gives the old sources, the new ones, and the names that must be reported as broken."""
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
    elif change == "align":
        new[at] = f"_Alignas(64) {old[at]}"
    elif change == "vector":
        old[at], new[at] = "float v[8];", "float v __attribute__((vector_size(32)));"
    elif change in ("renumber", "append"):
        new_values.insert(0 if change == "renumber" else len(values), f"{name}_new")
    use = rng.choice(USES).format(name)

    def sources(members, enumerators, is_new):
        def grown(kind):
            return "long more;" * (is_new and change == kind)

        public = f"""enum e{name} {{ {', '.join(enumerators)} }};
            enum c{name} {{ {f"{name}_early," * (is_new and change == "code")} {name}_code }};
            struct {name} {{ {' '.join(members)} enum e{name} e; }};
            struct outer_{name} {{ char c; struct {name} s; int z; }};
            struct {name}_opts {{ long size; {grown("options")} }};
            """
        own = f"""struct p{name} {{ {grown("private")} char c; }}; {use}
            int open_{name}(struct p{name} *p, struct {name}_opts *o) {{ return {name}_code; }}
            """
        namesake = f"static struct {name} {{ {grown('namesake')} short z; }} used_{name};\n"
        return public, own, namesake

    broken = {"renumber": f"e{name}", "code": f"c{name}"}.get(change, name)
    return sources(old, values, 0), sources(new, new_values, 1), [broken] * (change in BREAKING)


class RandomLibraries(Case):
    def test_no_break_missed_and_no_false_alarm(self):
        for seed in range(int(os.environ.get("CTFKIT_LIBRARIES", "4"))):
            rng = random.Random(seed)
            parts = [make(rng, f"s{i}") for i in range(100)]
            for index, name in enumerate(("old", "new")):
                public, own, namesakes = map("".join, zip(*(part[index] for part in parts)))
                self.write("include/api.h", "#include <stdint.h>\ntypedef int int_t;\n" + public)
                self.write("x.c", '#include "include/api.h"\n' + own)
                # In two units, so that they win any vote.
                others = [self.write(f"other{i}.c", namesakes) for i in range(2)]
                flags = [rng.choice(["gcc", "clang"]), f"-gdwarf-{rng.randint(3, 5)}", "-w"]
                flags.append("-fno-eliminate-unused-debug-types")
                self.call(*flags, "-shared", "-fPIC", "-o", name, *others, "x.c")
            gate = ("ctfdiff", "--abi", "--headers=include")
            self.write("accepted", "growing struct *_opts\n")
            self.quietly(*gate, "--write-baseline=base", "old")
            for old in ("old", "base"):
                result = self.call(*gate, "--json", "--suppress=accepted", old, "new", status=1)
                self.assertEqual(json.loads(result.stdout)["not_compared"], [], seed)
                found = sorted(each["name"] for each in json.loads(result.stdout)["breaks"])
                self.assertEqual(found, sorted(name for part in parts for name in part[2]), seed)
