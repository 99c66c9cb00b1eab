"""A test case with a scratch folder, and the programs under test on its PATH."""

import hashlib
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Mapping, Optional, Union

from support import libctf
from support.elf import Elf

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CTFKIT_BUILD", ROOT / "build")).resolve()
CASES = ROOT / "tests" / "cases"

# The sanitizers need more address space than a memory cap would leave them.
IS_SANITIZED = os.environ.get("CTFKIT_SANITIZERS", "none") != "none"

# If set, a folder that collects the tests' small files, for the fuzzers to start from.
SEEDS = os.environ.get("CTFKIT_SEEDS", "")
MAX_SEED_SIZE = 24_000

# A sanitizer's report must not pass for an ordinary failure, whose status is 1.
SANITIZER_STATUS = 99
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}",
    "LC_ALL": "C",
    "DEBUGINFOD_URLS": "",
    "DEBUGINFOD_CACHE_PATH": "debuginfod-cache",
    "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
    "TSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
    "UBSAN_OPTIONS": f"halt_on_error=1:print_stacktrace=1:exitcode={SANITIZER_STATUS}",
}

Word = Union[str, Path]


class Case(unittest.TestCase):
    """Commands run in `self.dir`, and relative paths start there."""

    maxDiff = None

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="ctfkit-")
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name).resolve()
        if SEEDS:
            self.addCleanup(self._keep_seeds)

    def write(self, name: Word, content: Union[str, bytes]) -> Path:
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name: Word) -> bytes:
        return (self.dir / name).read_bytes()

    def call(
        self, *command: Word, status: Optional[int] = 0, env: Optional[Mapping[str, Word]] = None
    ) -> "subprocess.CompletedProcess[str]":
        """Runs a command and checks its exit status, unless `status` is None."""
        result = subprocess.run(
            [str(word) for word in command],
            cwd=self.dir,
            env={**ENVIRONMENT, **{name: str(value) for name, value in (env or {}).items()}},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="backslashreplace",
            timeout=300,
            check=False,
        )
        if status is not None:
            self.assertEqual(
                result.returncode, status, f"{result.args}\n{result.stdout[-2000:]}{result.stderr}"
            )
        return result

    def quietly(self, *command: Word) -> str:
        """Runs a command that must succeed without a warning. Returns its output."""
        result = self.call(*command)
        self.assertEqual(result.stderr, "", result.args)
        return result.stdout

    def fails(self, pattern: str, *command: Word, status: Optional[int] = 1) -> None:
        """Runs a command that must fail with a message that matches `pattern`."""
        self.assertRegex(self.call(*command, status=status).stderr, pattern)

    def compile(self, name: str, source: str, *flags: Word, cc: str = "gcc") -> str:
        """Writes NAME.c and compiles it with -g. Returns the object's name."""
        self.write(f"{name}.c", source)
        self.call(cc, "-g", "-w", *flags, "-c", f"{name}.c", "-o", f"{name}.o")
        return f"{name}.o"

    def elf(self, file: Word) -> Elf:
        return Elf(self.read(file))

    def section(self, file: Word, name: str = ".ctf") -> bytes:
        return self.elf(file).content(name)

    def open(self, file: Word, parent: Optional[libctf.Dict] = None) -> libctf.File:
        """Opens a file's GNU CTF with libctf."""
        opened = libctf.File(self.dir / file, parent)
        self.addCleanup(opened.close)
        return opened

    def sound(self, file: Word, *options: Word) -> libctf.File:
        """The same for our own output, in which `ctfdump --check` must find no error."""
        self.call("ctfdump", "--check", *options, file)
        return self.open(file)

    def convert(self, file: Word, *options: Word, warning: str = "^$") -> libctf.File:
        """Converts to `out` with both DWARF readers, which must agree on every byte."""
        for reader, output in (("libdwarf", "reference"), ("auto", "out")):
            (self.dir / output).unlink(missing_ok=True)
            command = ["ctfconvert", f"--dwarf-reader={reader}", *options, "-o", output, file]
            self.assertRegex(self.call(*command).stderr, warning)
        self.assertTrue(self.read("out") == self.read("reference"), "the readers disagree")
        return self.sound("out")

    def assert_symbols(self, found: libctf.Dict, **expected: Optional[str]) -> None:
        """Looks up each name; the types are spelled as `Type.__repr__` does."""
        types = {name: found.symbol(name) for name in expected}
        self.assertEqual({name: each and repr(each) for name, each in types.items()}, expected)

    def _keep_seeds(self) -> None:
        for path in self.dir.rglob("*"):
            if path.is_file() and 0 < path.stat().st_size <= MAX_SEED_SIZE:
                content = path.read_bytes()
                Path(SEEDS, hashlib.sha1(content).hexdigest()).write_bytes(content)
