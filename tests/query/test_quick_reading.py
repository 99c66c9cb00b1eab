"""A query on BTF interns no names and skips the symbols, and must answer as if it had not."""

import os
import random
import struct

from support import btf_inputs
from support.forge import BtfForge

FILES = int(os.environ.get("CTFKIT_GRAPHS", 15))
NAMES = [f"{letter}{digit}" for letter in "abc" for digit in range(6)]
BASE_TYPES = [("int", 4), ("long int", 4), ("unsigned char", 1)]
CITING = ["PTR", "PTR", "PTR", "TYPEDEF", "TYPEDEF", "CONST", "TYPE_TAG", "ARRAY", "FUNC_PROTO"]
LISTING = ["STRUCT", "STRUCT", "STRUCT", "STRUCT", "UNION", "ENUM", "ENUM64"]


def random_btf(chance, count=70):
    """Records are planned so that each cites earlier ones, and then written in another order."""
    kinds = ["INT"] * len(BASE_TYPES) + chance.choices([*CITING, *LISTING, "FWD"], k=count)
    ids = chance.sample(range(1, len(kinds) + 1), len(kinds))
    forge = BtfForge(chance.choice("<>"))
    names = [
        chance.choice(NAMES + [""] * 12 * (kind in LISTING))
        if kind in (*LISTING, "FWD", "TYPEDEF", "TYPE_TAG")
        else ""
        for kind in kinds
    ]
    tagged = [ids[at] for at, kind in enumerate(kinds) if kind == "STRUCT" and names[at]]
    for at in sorted(range(len(kinds)), key=ids.__getitem__):
        kind, name = kinds[at], names[at]
        earlier = chance.choices([0, *ids[:at][-20:]], k=chance.randrange(1, 7))
        first, *others = earlier
        if kind == "INT":
            forge.integer(*BASE_TYPES[at])
        elif kind == "PTR":
            forge.add(kind, "", chance.choice([first, first, *tagged[:1], *tagged[-1:]]))
        elif kind == "ARRAY":
            forge.add(kind, "", 0, first, ids[0], len(others))
        elif kind == "FUNC_PROTO":
            forge.listing(kind, "", first, *(("p", each) for each in others))
        elif kind in ("STRUCT", "UNION"):
            steps = sorted(chance.sample(range(40), len(others)))
            widths = chance.choices([0, 0, 0, 3 << 24], k=len(others))
            places = [step * 8 * (kind == "STRUCT") | width for step, width in zip(steps, widths)]
            members = zip(chance.choices(["", "m", "n"], k=len(others)), others, places)
            forge.listing(kind, name, 48, *members, flag=True)
        elif kind in LISTING:
            high = [1] * (kind == "ENUM64")
            keys = chance.sample([*NAMES, *"ABCDEFGH"], len(others))
            forge.listing(kind, name, 4, *((key, -5, *high) for key in keys), flag=at % 2)
        else:
            forge.add(kind, name, first * (kind != "FWD"))
    for each in tagged[::2]:
        forge.add("DECL_TAG", "mark", each, chance.choice([-1, 0, 1]))
    forge.add("DECL_TAG", "mark", forge.add("VAR", "a0", ids[0], 1), -1)
    return forge.build()


class QuickReading(btf_inputs.Case):
    def ask(self, file, *options):
        """Saving a copy with -u has the whole file decoded."""
        part = self.call("ctfdump", *options, file, status=None)
        whole = self.call("ctfdump", "-u", "copy", *options, file, status=None)
        self.assertIn(part.returncode, (0, 1), part.stderr)
        self.assertEqual(
            (part.returncode, part.stderr, part.stdout),
            (whole.returncode, whole.stderr, whole.stdout),
            options,
        )
        return part.stdout + part.stderr

    def ask_about(self, file, name):
        answers = [self.ask(file, f"--{option}={name}") for option in ("contains", "points-to")]
        for style in ("--cacheline=16", "--expand", "--json", "--offset=9"):
            answers.append(self.ask(file, f"--type={name}", style))
        return "".join(answers)

    def test_random_files(self):
        for seed in range(FILES):
            chance = random.Random(seed)
            self.write("in", random_btf(chance))
            first, second, third = chance.sample(NAMES, 3)
            keyword = chance.choice(["struct ", "union  ", "enum "])
            with self.subTest(seed=seed):
                self.assertIn("\t48\t", self.ask("in", "--list=holes"))
                for name in (first, second, keyword + third, third[0] + "[0-2]", "A", "long"):
                    self.ask_about("in", name)

    def test_what_compilers_write(self):
        for file in (self.clang("big", target="bpfeb"), self.pahole("raw")):
            self.assertIn("tag 'narrow' on member few", self.ask_about(file, "node"))
            self.assertIn("LESS = ", self.ask(file, "--type=MORE", "--type=struct node"))
            self.assertIn('"struct node"', self.ask(file, "--list", "--json"))
            for name in ("opaque", "sign", "float", "*", "walk", "void"):
                self.ask_about(file, name)

    def test_a_typedef_shows_what_it_stands_for(self):
        self.pahole("in", "typedef const struct secret { int key; } handle; handle h;")
        self.assertIn("int key;", self.ask("in", "--type=handle"))

    def test_an_enum_fills_the_room_up_to_the_next_member(self):
        forge = BtfForge()
        number, small = forge.integer(), forge.listing("ENUM", "e", 4, ("E", 0))
        forge.listing("STRUCT", "s", 8, ("a", small, 0), ("b", number, 16))
        self.assertIn("enum e:16", self.ask(self.write("in", forge.build()), "--contains=e"))

    def test_records_whose_meaning_lies_elsewhere(self):
        forge = BtfForge()
        forge.listing("STRUCT", "holder", 4, ("m", forge.add("ENUM", "empty", 4), 0))
        inner = forge.listing("STRUCT", "\0", 4, ("deep", 2, 0))
        forge.listing("STRUCT", "outer", 4, ("m", inner, 0))
        self.write("in", forge.build())
        self.assertIn("size: 4", self.ask("in", "--type=empty"))
        self.assertIn("m.deep", self.ask("in", "--contains=holder"))
        forge.listing("ENUM", "e", 4, ("E", 0))
        forge.listing("STRUCT", "old", 4, ("m", forge.integer("e", encoding=0, bits=3), 0))
        self.assertIn("enum e m:3", self.ask(self.write("in", forge.build()), "--type=old"))

    def test_a_long_chain_written_backwards(self):
        forge = BtfForge()
        for index in range(1, 200):
            forge.add("TYPEDEF", f"t{index}", index + 1)
        forge.integer()
        forge.listing("STRUCT", "s", 4, ("m", 1, 0))
        self.assertIn("struct s\tm", self.ask(self.write("in", forge.build()), "--contains=int"))

    def test_a_vast_expansion_is_whole_or_says_that_it_is_not(self):
        forge = BtfForge()
        last = forge.integer()
        for level in range(13):
            last = forge.listing("UNION", f"u{level}", 4, *((name, last, 0) for name in "abc"))
        self.write("in", forge.build())
        self.assertEqual(
            self.quietly("ctfdump", "--type=u8", "--expand", "in").count("int"), 3**9
        )
        self.assertIn("some types in it are not opened", self.ask("in", "--type=u12", "--expand"))

    def test_damage_anywhere_is_reported(self):
        forge = BtfForge()
        number = forge.integer()
        forge.listing("STRUCT", "s", 4, ("m", number, 0))
        start = 24 + len(forge.types)
        forge.listing("UNION", "u", 4, ("m", forge.add("ARRAY", "", 0, number, number, 1), 0))
        signature = forge.listing("FUNC_PROTO", "", number, ("p", number))
        forge.add("FUNC", "f", signature)
        forge.listing("DATASEC", ".data", 4, (forge.add("VAR", "v", number, 1), 0, 4))
        forge.listing("ENUM", "e", 4, ("E", forge.add("PTR", "", signature)))
        good = forge.build()
        answers = [self.ask(self.write("in", good[:-1] + b"x"), "--type=s")]
        for at in range(start, 24 + len(forge.types), 4):
            for word in (forge.last + 1, len(forge.strings), 20 << 24, 4 << 24 | 99):
                self.write("in", good[:at] + struct.pack("<I", word) + good[at + 4 :])
                answers.append(self.ask("in", "--type=s"))
        for fault in ("missing type", "name outside", "unknown kind", "runs past"):
            self.assertIn(fault, "".join(answers))

    def test_a_cycle_anywhere_is_reported(self):
        forge = BtfForge()
        forge.listing("STRUCT", "sound", 4, ("m", forge.integer(), 0))
        forge.listing("STRUCT", "loop", 4, ("m", 3, 0))
        self.write("in", forge.build())
        self.assertIn("type 3 (struct loop) contains itself", self.ask("in", "--type=loop"))
        self.assertIn("contains itself", self.ask("in", "--type=sound"))
