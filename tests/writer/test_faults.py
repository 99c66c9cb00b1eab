"""Whatever goes wrong, the target is the old file or the whole new one, and the report is true."""

import itertools
import signal

from support import harness

PRELOAD = harness.BUILD / "tests" / "libfaults.so"
COMMANDS = (
    ["ctfconvert", "-j2", "work/prog"],
    ["ctfmerge", "-j2", "--format=freebsd", "-o", "work/prog", "a.o", "b.o"],
    ["ctfmerge", "-j2", "--raw", "-o", "work/prog", "a.o", "b.o"],
)


class Faults(harness.Case):
    def setUp(self):
        super().setUp()
        wide = "".join(f"int member{n};" for n in range(200))
        self.compile(
            "a", f"struct s {{ {wide} }} a; char fill[200000] = {{1}}; int main(void) {{}}"
        )
        self.compile("b", "struct s { long y; } b;")
        self.call("gcc", "-o", "old", "a.o", "b.o")
        self.quietly("ctfconvert", "a.o", "b.o")

    def outcomes(self, kind, number=0, commands=COMMANDS):
        """Has each call of a kind go wrong in turn. Yields the result, and whether it wrote."""
        for command in commands:
            old = b"earlier output" if "--raw" in command else self.read("old")
            self.write("work/prog", old)
            self.quietly(*command)
            new = self.read("work/prog")
            for position in itertools.count(1):
                self.write("work/prog", old)
                fault = {"FAULT": f"{kind} {position} {int(number)}", "FAULT_MARK": "mark"}
                result = self.call(*command, status=None, env={"LD_PRELOAD": PRELOAD, **fault})
                if not (self.dir / "mark").exists():
                    self.assertGreater(position, 1, "the fault never happened")
                    break
                (self.dir / "mark").unlink()
                self.assertTrue(self.read("work/prog") in (old, new), (command, position))
                for stray in (self.dir / "work").glob(".*"):
                    self.assertEqual(number, signal.SIGKILL, stray)
                    stray.unlink()
                yield result, self.read("work/prog") == new

    def test_a_full_disk(self):
        for result, wrote in self.outcomes("file"):
            self.assertEqual((result.returncode, wrote), (1, False))
            self.assertRegex(result.stderr, "work/prog: .*No space left on device")

    def test_a_read_only_folder(self):
        for result, wrote in self.outcomes("folder"):
            self.assertEqual((result.returncode, wrote), (1, False))
            self.assertRegex(result.stderr, "work/prog: cannot create .*Read-only")

    def test_memory_running_out(self):
        for result, wrote in [*self.outcomes("memory"), *self.outcomes("map")]:
            self.assertEqual(result.returncode, 0 if wrote else 1, result.stderr)
            self.assertRegex(result.stderr, "^$" if wrote else "memory")

    def test_threads_or_kernel_copies_that_are_refused(self):
        copies = self.outcomes("copy", commands=[each for each in COMMANDS if "--raw" not in each])
        for result, wrote in [*self.outcomes("thread"), *copies]:
            self.assertEqual((result.returncode, result.stderr, wrote), (0, "", True))

    def test_signals(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            defaults = ["env", "--default-signal"]  # a background job ignores SIGINT
            commands = [defaults + command for command in COMMANDS]
            for result, _ in self.outcomes("file", number, commands):
                self.assertEqual(result.returncode, -number)

    def test_a_file_size_limit(self):
        before = self.read("old")
        script = "ulimit -f 64; exec ctfconvert old"
        self.fails("old: cannot be written: File too large", "sh", "-c", script)
        self.assertEqual((self.read("old"), list(self.dir.glob(".*"))), (before, []))

    def test_a_compression_bomb_under_a_memory_cap(self):
        self.call("sh", "-c", "truncate -s 300M zeros")
        self.compile("c", "int x;")
        self.call("objcopy", "--update-section", ".debug_abbrev=zeros", "c.o")
        self.call("objcopy", "--compress-debug-sections=zstd", "c.o")
        script = "ulimit -v 200000; exec ctfconvert c.o"
        self.fails("c.o: .debug_abbrev: .*beyond the decompression limit", "sh", "-c", script)
