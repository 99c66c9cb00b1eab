"""The one opened file: parents that do and do not fit, archives, and static libraries."""

import json
import struct

from support import harness
from support.forge import Forge, archive

TASK = "struct task { int pid; char state; };"
DIALECTS = ("gnu", "freebsd", "illumos")
SHOW = ["ctfdump", "--type=driver"]


class Parents(harness.Case):
    def make(self, dialect, path, source):
        self.write(path, b"")
        options = [f"--format={dialect}", "-l", "same", "-o", path]
        self.quietly("ctfconvert", *options, self.compile("a", source))

    def family(self, dialect):
        self.make(dialect, "old/kernel", TASK + "struct task current;")
        self.make(dialect, "module", TASK + "struct driver { struct task *owner; } driver;")
        self.quietly("ctfmerge", "-l", "same", "-d", "old/kernel", "-o", "module")

    def refused(self, reason, parent, child):
        pattern = f"{child}: .*{reason}"
        self.fails(pattern, "ctfdump", "-p", parent, child)
        self.fails(pattern, "ctfdiff", "-p", parent, "-P", parent, child, child, status=3)
        self.fails(pattern, "ctfmerge", "-d", parent, "--raw", "-o", "out", child)

    def test_a_parent_of_another_build_is_refused(self):
        for dialect in DIALECTS:
            self.family(dialect)
            self.make(dialect, "new/kernel", TASK.replace("char", "short") + "struct task current;")
            self.refused("other types than those of new/kernel", "new/kernel", "module")

    def test_a_parent_still_fits_when_renamed_and_added_to(self):
        for dialect in DIALECTS:
            self.family(dialect)
            self.make(dialect, "more", "struct load { double a; } load;")
            self.write("x", self.read("more"))
            self.quietly("ctfmerge", "-l", "next", "-w", "old/kernel", "-o", "x", "more")
            self.assertIn("struct task *owner;", self.quietly(*SHOW, "-p", "x", "module"))

    def forged(self, dialect, cited=1, long=8, parent_dialect=None):
        parent, child = Forge(parent_dialect or dialect), Forge(dialect, parent="kernel")
        parent.integer("long", 8)
        child.integer("unsigned long", long, 0)
        child.record("driver", 8, [("unit", cited, 0)])
        self.write("kernel", parent.build())
        self.write("child", child.build())

    def test_a_child_without_a_fingerprint_is_checked_by_what_it_has(self):
        self.forged("gnu")
        self.assertIn("long int unit;", self.quietly(*SHOW, "-p", "kernel", "child"))
        self.write("other", self.read("kernel"))
        result = self.call(*SHOW, "-p", "other", "child")
        self.assertRegex(result.stderr, "child: warning: .*'kernel', and nothing shows that other")
        command = ["ctfmerge", "-d", "other", "--raw", "-o", "out", "child"]
        self.fails("child: is a child of 'kernel', not of other", *command)
        self.forged("gnu", cited=2)
        self.refused("missing type 2 of its parent, of which kernel has 1", "kernel", "child")
        self.forged("gnu", long=4)
        self.fails("child: .*32-bit, but its parent kernel is 64", *SHOW, "-p", "kernel", "child")
        for own, other in (("freebsd", "illumos"), ("illumos", "freebsd")):
            self.forged(own, parent_dialect=other)
            self.refused("its parent kernel is of another dialect or version", "kernel", "child")


class Archives(harness.Case):
    def members(self):
        members = {".ctf": Forge(), "a": Forge(parent=".ctf"), "b": Forge(parent=".ctf")}
        members[".ctf"].integer()
        for name in "ab":
            members[name].record(f"in_{name}", 4, [("m", 1, 0)])
        return {name: forge.build(compress=True) for name, forge in members.items()}

    def test_only_the_members_in_use_are_inflated(self):
        members = self.members()
        members["b"] = members["b"][:60] + bytes(len(members["b"]) - 60)
        self.write("in", archive(members))
        self.assertIn("struct in_a", self.quietly("ctfdump", "-t", "--member=a", "in"))
        self.quietly("ctfmerge", "-d", "in", "--raw", "-o", "out", self.write("x", members["a"]))
        self.fails("in: member 'b': compressed data is damaged", "ctfdump", "in")

    def test_a_lookup_decodes_only_the_members_that_have_the_name(self):
        damaged = Forge(parent=".ctf")
        damaged.typedef("in_c", 99)
        self.write("in", archive({**self.members(), "c": damaged.build()}))
        self.assertIn("/* in b */", self.quietly("ctfdump", "--type=struct in_b", "in"))
        self.fails("member 'c': .*missing type 99", "ctfdump", "--type=in_c", "in")

    def test_members_may_not_share_their_bytes(self):
        content = bytearray(archive(self.members()))
        struct.pack_into("<Q", content, 80, *struct.unpack_from("<Q", content, 64))
        self.fails("members overlap", "ctfdump", self.write("in", content))


class Libraries(harness.Case):
    def library(self, name, mass, dialect="gnu", flags="rc"):
        self.compile("apple", "struct apple { int pips; } apple;")
        self.compile("pear", f"struct pear {{ {mass} mass; }} pear;")
        self.quietly("ctfconvert", f"--format={dialect}", "apple.o", "pear.o")
        self.call("ar", flags, name, "apple.o", self.compile("bare", "int bare;"), "pear.o")

    def test_every_member_is_shown(self):
        for name, flags in (("plain.a", "rc"), ("thin.a", "rcT")):
            self.library(name, "long", flags=flags)
            self.assertRegex(
                self.quietly("ctfdump", "-t", name), r"(?s)0: apple.o.*pips.*1: pear.o"
            )
            self.assertIn("/* in pear.o */", self.quietly("ctfdump", "--symbol=pear", name))
            found = json.loads(self.quietly("ctfdump", "--json", "--member=pear.o", name))
            self.assertEqual([each["member"] for each in found["dictionaries"]], ["pear.o"])
            self.quietly("ctfdump", "--check", name)
        self.fails("no single archive member is named 'x'", "ctfdump", "--member=x", "plain.a")
        self.fails("does not contain CTF", "ctfdump", "--member=bare.o", "plain.a")

    def test_libraries_are_compared(self):
        self.library("old.a", "long", "illumos")
        self.library("new.a", "short", "illumos")
        report = self.call("ctfdiff", "--exported", "old.a", "new.a", status=1).stdout
        self.assertRegex(report, "(?s)struct pear changed.*reaches 1 symbol: pear")
        self.quietly("ctfdiff", "--member=apple.o", "old.a", "new.a")

    def test_members_of_two_formats_are_shown_only_apart(self):
        self.library("lib.a", "long")
        self.quietly("ctfconvert", "--format=illumos", self.compile("fig", "int fig;"))
        self.call("ar", "r", "lib.a", "fig.o")
        self.fails(r"lib.a\(apple.o\) and lib.a\(fig.o\) differ in format", "ctfdump", "lib.a")
        self.assertIn("fig", self.quietly("ctfdump", "-d", "--member=fig.o", "lib.a"))
