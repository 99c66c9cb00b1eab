"""Every way of writing a file, against everything that replacing a file can do wrong."""

import itertools
import os
import sys
import unittest
from typing import NamedTuple

from support import harness

PRELOAD = {"LD_PRELOAD": harness.BUILD / "tests" / "libfaults.so"}
CALL_LIBRARY = """import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
sys.exit(library.ctfkit_convert(None, sys.argv[2].encode(), b"out", int(sys.argv[3])) and "out: no")
"""


class Way(NamedTuple):
    command: list
    earlier: str  # a file like that which it replaces
    reads_it: bool = False


def way(line, earlier, reads_it=False):
    return Way(line.split(), earlier, reads_it)


def through_library(file, flags, earlier, reads_it=False):
    library = harness.BUILD / "lib" / "api" / "libctfkit.so"
    return Way([sys.executable, "-c", CALL_LIBRARY, library, file, flags], earlier, reads_it)


WAYS = (
    way("ctfconvert out", "prog", True),
    way("ctfconvert --format=freebsd out", "a.o", True),
    way("ctfconvert out", "lib.a", True),
    way("ctfconvert -o out prog", "prog"),
    way("ctfconvert -o out lib.a", "lib.a"),
    way("ctfconvert --raw -o out prog", "bare"),
    way("ctfconvert --kernel -o out prog", "bare"),
    way("ctfmerge -o out typed.o", "prog", True),
    way("ctfmerge --raw -o out typed.o", "bare"),
    way("ctfmerge --raw -o out out typed.o", "bare", True),
    way("ctfmerge -c typed out", "prog", True),
    way("btfconvert -J out", "prog", True),
    way("btfconvert --btf_encode_detached out prog", "bare"),
    way("ctfdump -u out typed", "bare"),
    way("ctfdiff --abi --write-baseline out prog", "a.c"),
    through_library("out", "0", "prog", True),
    through_library("prog", "1", "bare"),
)


class Hazards(harness.Case):
    def setUp(self):
        super().setUp()
        self.compile("a", "struct s { int x; } v; int get(void) { return v.x; }", "-fPIC")
        self.compile("b", "long other;")
        self.call("gcc", "-shared", "-o", "prog", "a.o")
        self.call("ar", "rc", "lib.a", "a.o")
        self.call("objcopy", "--only-keep-debug", "prog", "debug")
        self.quietly("ctfconvert", "-o", "typed.o", "a.o")
        self.quietly("ctfconvert", "-o", "typed", "prog")
        self.quietly("ctfconvert", "--raw", "-o", "bare", "b.o")
        self.out = self.dir / "out"

    def replace_out(self, earlier):
        self.out.unlink(missing_ok=True)
        self.write("out", self.read(earlier))

    def for_each_way(self, check):
        for each in WAYS:
            with self.subTest(command=each.command, earlier=each.earlier):
                self.replace_out(each.earlier)
                check(each)
                self.assertEqual(list(self.dir.glob(".*")), [])

    def write_out(self, each, *prefix):
        self.quietly(*prefix, *each.command)
        self.assertTrue(self.read("out") != self.read(each.earlier))

    def access(self):
        status = self.out.stat()
        attributes = {name: os.getxattr(self.out, name) for name in os.listxattr(self.out)}
        return oct(status.st_mode), status.st_uid, status.st_gid, attributes

    def test_the_acl_and_attributes_are_kept(self):
        def check(each):
            os.setxattr(self.out, "user.origin", b"build 7")
            self.out.chmod(0o500)
            self.call("setfacl", "-m", "u:65534:rwx", "out")
            before = self.access()
            self.write_out(each)
            self.assertEqual(self.access(), before)

        self.for_each_way(check)

    def test_the_folders_default_acl_is_not_gained(self):
        def check(each):
            self.call("setfacl", "-b", "out")
            before = self.access()
            self.write_out(each)
            self.assertEqual(self.access(), before)

        self.call("setfacl", "-d", "-m", "u:65534:rwx", ".")
        self.for_each_way(check)

    @unittest.skipIf(os.geteuid(), "only root can give a file away")
    def test_the_owner_and_capabilities_are_kept_or_the_file_is(self):
        def check(each):
            os.chown(self.out, 65534, 65534)
            self.out.chmod(0o6755)
            self.call("setcap", "cap_net_raw+p", "out")
            before = self.access()
            self.fails("out: ", "setpriv", "--bounding-set=-setfcap", *each.command, status=None)
            self.assertEqual((self.access(), self.read("out")), (before, self.read(each.earlier)))
            self.write_out(each)
            self.assertEqual(self.access(), before)

        self.for_each_way(check)

    @unittest.skipIf(os.geteuid(), "only root can give a file away")
    def test_another_owner_or_group_gains_nothing(self):
        def check(each):
            for groups, mode, group in (("0", 0o711, 0), ("65534", 0o2771, 65534)):
                self.replace_out(each.earlier)
                os.chown(self.out, 65534, 65534)
                self.out.chmod(0o6771)
                self.write_out(each, "setpriv", "--bounding-set=-chown", f"--groups={groups}")
                self.assertEqual(self.access()[:3], (oct(0o100000 | mode), 0, group))

        self.for_each_way(check)

    def test_the_umask_is_obeyed_and_left_alone(self):
        def check(each):
            if not each.reads_it:
                self.out.unlink()
                self.call(*each.command, env=PRELOAD)
                self.assertEqual(self.out.stat().st_mode & 0o677, 0o640)

        self.addCleanup(os.umask, os.umask(0o037))
        self.for_each_way(check)

    def test_a_copy_of_a_file_with_an_acl_is_private(self):
        (self.dir / "prog").chmod(0o700)
        self.call("setfacl", "-m", "u:65534:rwx", "prog")
        self.quietly("ctfconvert", "-o", "out", "prog")
        self.assertEqual(self.out.stat().st_mode & 0o777, 0o700)

    def test_another_kind_of_file_is_not_overwritten(self):
        def check(each):
            spared = {"prog", "lib.a", "debug", "bare"} - {each.earlier}
            if each.reads_it and each.earlier != "bare":
                spared = {"debug"}  # it would convert the others
            elif "--write-baseline" not in each.command:
                spared.discard("bare")
            for name in spared:
                self.replace_out(name)
                said = self.call(*each.command, status=None).stderr
                if each.command[0] != sys.executable:
                    self.assertRegex(said, "out: (warning: )?is (a|bare)")
                self.assertTrue(self.read("out") == self.read(name), name)

        self.for_each_way(check)

    def test_a_newer_file_is_not_replaced(self):
        """Another program replaces the file, or writes to it, before each of our calls in turn."""

        def check(each):
            for command in ("cp b.c newer && mv newer out", "echo more >>out") * each.reads_it:
                for position in itertools.count(1):
                    self.replace_out(each.earlier)
                    fault = {
                        "FAULT": f"file {position} 0",
                        "FAULT_COMMAND": f"{command}; cp out theirs",
                    }
                    result = self.call(*each.command, status=None, env=PRELOAD | fault)
                    if not (self.dir / "theirs").exists():
                        self.assertGreater(position, 4)
                        break
                    self.assertEqual(result.returncode, 1)
                    self.assertRegex(result.stderr, "out: (another program has changed it|no$)")
                    self.assertTrue(self.read("out") == self.read("theirs"))
                    (self.dir / "theirs").unlink()

        self.for_each_way(check)

    def test_the_same_work_done_twice_at_once_is_no_conflict(self):
        self.replace_out("prog")
        fault = {"FAULT": "file 1 0", "FAULT_COMMAND": "ctfconvert out"}
        self.call("ctfconvert", "out", env=PRELOAD | fault)
        self.assertTrue(self.read("out") == self.read("typed"))

    def test_the_dwarf_is_kept(self):
        def check(each):
            self.write_out(each)
            self.assertEqual(b"GNU C" in self.read("out"), each.earlier in ("prog", "a.o", "lib.a"))

        self.for_each_way(check)
        for program in (["ctfconvert"], ["ctfmerge", "typed.o", "-o"]):
            self.replace_out("prog")
            self.quietly(program[0], "--format=freebsd", "-l", "7", *program[1:], "out")
            self.assertNotIn(".debug_info", self.elf("out").sections)

    def test_hard_links_among_the_operands_stay_one_file(self):
        names = ("out", "sub/second", "third", "absent-from-the-command")
        self.write("sub/other", self.read("prog"))
        (self.dir / "symbolic").symlink_to("third")
        for command, earlier in (
            ("ctfconvert -j2", "prog"),
            ("ctfconvert", "lib.a"),
            ("btfconvert -J", "prog"),
        ):
            self.replace_out(earlier)
            for name in names[1:]:
                (self.dir / name).unlink(missing_ok=True)
                os.link(self.out, self.dir / name)
            self.quietly(*command.split(), "out", "sub/other", "sub/second", "symbolic", "./out")
            self.assertEqual([(self.dir / name).stat().st_nlink for name in names], [3, 3, 3, 1])
            self.assertEqual(
                [self.read(name) == self.read(earlier) for name in names], [False] * 3 + [True]
            )
            self.assertTrue((self.dir / "symbolic").is_symlink())
