"""BTF as an input: whole, split, with an outline of its base, joined, and damaged."""

import random
import struct

from support import btf_inputs
from support.forge import BTF_KINDS, BtfForge

TASK = "struct list { struct list *next; }; struct task { int pid; struct list all; } task;"
DRIVER = "struct driver { struct task *owner; struct list queue; unsigned ready:1; } driver;"


def kernel(filler=0, list_size=8):
    forge = BtfForge()
    for index in range(filler):
        forge.add("TYPEDEF", f"filler{index}")
    number = forge.integer()
    forge.listing("STRUCT", "list", list_size, ("count", number, 0))
    forge.listing("STRUCT", "task", 4, ("pid", number, 0))
    return forge


def module(base):
    """`base` has int, struct list and struct task, in that order."""
    forge = BtfForge(base=base)
    driver = forge.listing(
        "STRUCT", "driver", 16, ("owner", forge.add("PTR", "", 3), 0), ("queue", 2, 64)
    )
    forge.add("VAR", "driver", driver, 1)
    return forge


class Reading(btf_inputs.Case):
    def translate(self, *inputs):
        self.call("ctfmerge", "--format=gnu", "--raw", "-o", "out", *inputs)
        return self.sound("out").parent

    def test_records_are_listed_as_bpftool_lists_them(self):
        files = [self.clang("little"), self.clang("big", target="bpfeb"), self.pahole("raw")]
        seen = ""
        for file in files:
            expected = self.quietly("bpftool", "btf", "dump", "file", file)
            self.assertEqual(self.quietly("ctfdump", "-t", file).split("\n", 3)[3], expected)
            seen += expected
        self.assertEqual([kind for kind in BTF_KINDS[1:] if f"] {kind} '" not in seen], [])

    def test_btf_becomes_the_ctf_that_the_dwarf_gives(self):
        self.quietly("ctfconvert", "--raw", "-o", "direct", self.clang("a", target="bpfeb"))
        found = self.translate(self.clang("a"))
        self.assertEqual(
            [repr(found.variable(name)) for name in ("root", "calls")], ["node", "int"]
        )
        self.assertIn("int walk(node *, int);", self.quietly("ctfdump", "--symbol=walk", "out"))
        self.assertEqual(found.type("struct node").member("many").type.bits, 20)
        self.quietly("ctfdiff", "direct", "out")

    def test_the_old_form_of_a_bit_field(self):
        forge = BtfForge(">")
        narrow = forge.add("INT", "unsigned int", 4, 2 << 16 | 5)
        forge.listing("STRUCT", "s", 4, ("m", narrow, 8))
        text = self.quietly("ctfdump", "--type=s", self.write("in", forge.build()))
        self.assertRegex(text, r"unsigned int m:5; +/\* +1:2 ")
        self.assertEqual(self.translate("in").type("struct s").member("m").type.kind, "slice")

    def test_ctf_comes_first_unless_btf_is_asked_for(self):
        self.quietly("ctfconvert", self.compile("both", "struct from_ctf { int m; } v;"))
        self.call("objcopy", f"--add-section=.BTF={self.write('k', kernel().build())}", "both.o")
        self.assertIn("from_ctf", self.quietly("ctfdump", "-t", "both.o"))
        self.assertIn("STRUCT 'task'", self.quietly("ctfdump", "-t", "--format=btf", "both.o"))
        self.fails("k: has nothing in the gnu format", "ctfdump", "--format=gnu", "k")
        self.quietly("ctfdiff", "--old-format=btf", "both.o", "k")
        self.quietly("ctfdiff", "--format=btf", "k", "both.o")
        self.call("ctfdiff", "--new-format=btf", "both.o", "k", status=1)

    def test_split_btf_needs_its_own_base(self):
        self.pahole("base", TASK)
        self.pahole("split", TASK + DRIVER, base="base")
        expected = self.quietly("bpftool", "-B", "base", "btf", "dump", "file", "split")
        self.assertIn(expected, self.quietly("ctfdump", "-p", "base", "split"))
        self.assertIn("struct task *owner;", self.quietly("ctfdump", "-cp", "base", "split"))
        self.write("seed", self.read("base") + self.read("split"))  # for the fuzzer
        self.fails("split: is split BTF.*-p", "ctfdump", "split")
        self.fails("split: is split BTF.*-d", "ctfmerge", "--raw", "-o", "out", "split")
        self.fails("split: is itself a child", "ctfdump", "-p", "split", "split")
        self.quietly("ctfconvert", "base.o")
        self.fails("its parent base.o is of another dialect", "ctfdump", "-p", "base.o", "split")
        for name, source in {"longer": "ident", "shorter": "p"}.items():
            self.pahole(name, TASK.replace("pid", source))
            self.fails(f"split: .*not split from {name}", "ctfdump", "-p", name, "split")

    def outlined(self):
        outline = BtfForge()
        outline.integer()
        outline.add("STRUCT", "list", 8)
        outline.add("STRUCT", "task", 400)
        return self.embed("m.ko", {".BTF": module(outline).build(), ".BTF.base": outline.build()})

    def test_a_module_with_an_outline_stands_alone(self):
        found = self.translate(self.outlined()).variable("driver")
        self.assertEqual(found.member("owner").type.ref.kind, "forward")
        self.assertEqual(found.member("queue").type.size, 8)
        self.assertIn("'task' size=400", self.quietly("ctfdump", "--member=.BTF.base", "m.ko"))
        self.fails("cannot be parted from its .BTF.base", "ctfmerge", "-c", "m.ko", "empty.o")

    def test_an_outline_gives_way_to_the_real_base(self):
        self.write("moved", kernel(filler=5).build())
        self.write("grown", kernel(list_size=12).build())
        self.write("base", kernel().build())
        self.write("plain", module(kernel()).build())
        self.quietly("ctfdiff", "-p", "moved", "-P", "base", self.outlined(), "plain")
        self.assertIn("int pid;", self.quietly("ctfdump", "-cp", "moved", "m.ko"))
        self.fails(
            "m.ko: .*'struct list' of its size, which grown", "ctfdump", "-p", "grown", "m.ko"
        )

    def test_an_outline_cannot_itself_be_split(self):
        outline = BtfForge(base=kernel())
        outline.strings.append(0)
        outline.add("TYPEDEF", "t", 1)
        split = BtfForge(base=outline)
        split.add("PTR", "", 1)
        self.embed("m.ko", {".BTF": split.build(), ".BTF.base": outline.build()})
        self.write("base", kernel().build())
        self.fails("m.ko: its parent is itself a child", "ctfdump", "-p", "base", "m.ko")

    def test_what_a_linker_joined(self):
        self.write("joined", kernel().build() + bytes(3) + self.section(self.clang("a"), ".BTF"))
        found = self.translate("joined")
        self.assertEqual([found.type(f"struct {tag}").size for tag in ("task", "list")], [4, 8])
        self.assertEqual(repr(found.variable("root")), "node")

    def test_each_damage_has_its_message(self):
        whole = kernel().build()
        for at, word, message in (
            (0, 0x2EB9F, "version byte 2"),
            (4, 8, "header does not fit"),
            (20, 9999, "truncated BTF"),
            (12, 20, "record 2 runs past"),
            (24, 9999, "type 1 has a name outside"),
            (28, 20 << 24, "record 1 is of the unknown kind 20"),
            (56, 4, "type 2 refers to the missing type 4"),
        ):
            self.write("bad", whole[:at] + struct.pack("<I", word) + whole[at + 4 :])
            self.fails(f"bad: .*{message}", "ctfdump", "bad")

    def test_damage_ends_in_a_result_or_a_message(self):
        good = self.write("good", self.section(self.clang("a"), ".BTF")).read_bytes()
        commands = [["ctfdump", mode] for mode in ("-t", "--json", "-c", "--check", "--type=node")]
        commands += [["ctfdiff", "good"], ["ctfmerge", "--format=gnu", "--raw", "-o", "out"]]
        chance, statuses = random.Random(1), set()
        for _ in range(20):
            content = bytearray(good)
            for _ in range(3):
                content[
                    chance.randrange(24, struct.unpack_from("<I", good, 12)[0], 4)
                ] = chance.randrange(30)
            self.write("bad", content)
            for command in commands:
                result = self.call(*command, "bad", status=None)
                failure = 3 if command[0] == "ctfdiff" else 1
                self.assertIn(result.returncode, (0, 1, failure), result.stderr)
                self.assertTrue(result.stderr or result.returncode != failure)
                statuses.add(result.returncode)
        self.assertLessEqual({0, 1}, statuses)
