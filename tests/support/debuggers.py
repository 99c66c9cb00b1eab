"""Asking gdb, and having other people's tools judge a debug file."""

import re

from support.harness import Case, Word


class DebuggerCase(Case):
    def gdb(self, commands: list[str], *files: Word) -> str:
        """Its output. It takes debug files from the folder `debug` alone."""
        self.write("commands", "set print elements 0\nset width 0\n" + "\n".join(commands) + "\n")
        folder = f"set debug-file-directory {self.dir}/debug"
        return self.call("gdb", "-nx", "-batch", "-iex", folder, "-x", "commands", *files).stdout

    def values(self, expressions: list[str], *files: Word) -> list[str]:
        printed = self.gdb([f"print {each}" for each in expressions], *files)
        return re.findall(r"^\$\d+ = (.*)", printed, re.M)

    def dump_core(self, program: str) -> None:
        """Runs it until it crashes, and makes `core`. The system may put its own dumps anywhere."""
        self.gdb(["run", "gcore core"], program)

    def verify(self, debug_file: Word) -> None:
        self.assertIn("No errors", self.quietly("llvm-dwarfdump", "--verify", debug_file))
        self.quietly("readelf", "--all", "--debug-dump", "--debug-dump=no-follow-links", debug_file)
