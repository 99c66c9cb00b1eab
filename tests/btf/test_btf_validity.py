"""Whatever is written as BTF passes the verifier's rules, and what had to change is reported."""

import os

from support import bpftool, harness, wild
from support.forge import BtfForge, Forge

SEEDS = range(int(os.environ.get("CTFKIT_GRAPHS", 60)))


class Validity(harness.Case):
    def valid(self, *command):
        said = self.call(*command).stderr
        self.quietly("ctfdump", "--check", "--strict", "out")
        return said

    def from_c(self, source):
        command = ["ctfconvert", "-v", "--format=btf", "--raw", "-o", "out"]
        return self.valid(*command, self.compile("a", source)), bpftool.Btf(self.dir / "out")

    def test_random_programs(self):
        for seed in SEEDS[::2]:
            with self.subTest(seed=seed):
                source = wild.source(seed)
                self.compile("a", source, cc=("gcc", "clang")[seed // 2 % 2])
                self.valid("ctfconvert", "--format=btf", "--raw", "-o", "out", "a.o")
                self.valid("btfconvert", "--btf_encode_detached=out", "a.o")
                self.call("ctfconvert", "--format=gnu", "-o", "ctf.o", "a.o")
                self.valid("ctfmerge", "--format=btf", "--raw", "-o", "out", "ctf.o")

    def test_random_dictionaries(self):
        written = 0
        for seed in SEEDS:
            for kind in (wild.ctf, wild.btf, wild.nested_btf):
                with self.subTest(seed=seed, kind=kind.__name__):
                    self.write("in", kind(seed))
                    command = ["ctfmerge", "--format=btf", "--raw", "-o", "out", "in"]
                    result = self.call(*command, status=None)
                    if result.returncode:
                        self.assertRegex(result.stderr, "cycle|missing type")
                        continue
                    self.quietly("ctfdump", "--check", "--strict", "out")
                    written += 1
        self.assertGreater(written, 2.7 * len(SEEDS))

    def test_what_has_no_size_is_reported(self):
        said, found = self.from_c(
            """struct value; typedef void nothing; int (*table)[1 << 30];
            struct ops { int (*visit)(struct value); nothing (*done)(void); } ops;
            struct huge { char bytes[1L << 32]; } *huge;"""
        )
        self.assertEqual(
            [repr(each.type) for each in found.type("struct ops").members], ["* void", "* () void"]
        )
        self.assertEqual(repr(found.symbols["table"]), "* [0] int")
        self.assertEqual(found.symbols["huge"].ref.kind, "forward")
        for loss in ("takes struct value", "1073741824 elements", "struct huge is of 4 GiB"):
            self.assertIn(loss, said)

    def test_a_small_enum_after_bit_fields_states_its_width(self):
        said, found = self.from_c(
            "struct s { char flag : 1; enum __attribute__((packed)) e { A } last; } s;"
        )
        self.assertEqual((said, repr(found.type("struct s").members[1].type)), ("", "enum e:8"))

    def test_an_integer_that_starts_at_a_later_bit_keeps_its_place(self):
        forge = Forge()
        narrow = forge.add("integer", "narrow", 4, forge.pack("I", 1 << 24 | 3 << 16 | 5))
        forge.record("s", 4, [("level", forge.typedef("t", narrow), 0), ("beyond", narrow, 32)])
        self.write("in", forge.build())
        said = self.valid("ctfmerge", "--format=btf", "--raw", "-o", "out", "in")
        (level,) = bpftool.Btf(self.dir / "out").type("struct s").members
        self.assertEqual((level.offset, level.type.bits), (3, 5))
        self.assertIn("beyond of struct s ends beyond the size", said)

    def test_a_cycle_through_a_qualified_array_is_an_error(self):
        forge = BtfForge()
        forge.add("CONST", "", forge.add("ARRAY", "", 0, forge.integer() + 2, 1, 2))
        self.write("in", forge.build())
        self.fails("cycle", "ctfmerge", "--raw", "-o", "out", "in")

    def test_a_file_without_types_has_one_record(self):
        self.assertEqual(len(self.from_c("")[1].records), 1)
