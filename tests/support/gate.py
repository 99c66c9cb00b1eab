"""Pairs of libraries for the ABI gate. In a source, `<old|new>` marks the change."""

import json
from typing import Any

from support.harness import Case, Word


def side(text: str, index: int) -> str:
    parts = text.replace(">", "<").split("<")
    return "".join(part.split("|")[index] if i % 2 else part for i, part in enumerate(parts))


class GateCase(Case):
    def library(self, name: str, source: str, *flags: Word, cc: str = "gcc") -> None:
        self.write(f"{name}.c", source + "\n")
        self.call(cc, "-g", "-w", "-shared", "-fPIC", "-o", name, f"{name}.c", *flags)

    def pair(self, text: str, *flags: Word) -> None:
        self.library("old", side(text, 0), *flags)
        self.library("new", side(text, 1), *flags)

    def judge(self, *words: Word, status: int) -> Any:
        return json.loads(self.call("ctfdiff", "--abi", "--json", *words, status=status).stdout)

    def broken(self, *words: Word) -> list[str]:
        """The names of the breaks. All must have been judged."""
        result = self.call("ctfdiff", "--abi", "--json", *words, status=None)
        self.assertIn(result.returncode, (0, 1), result.stdout + result.stderr)
        names = sorted(each["name"] for each in json.loads(result.stdout)["breaks"])
        self.assertEqual(result.returncode, int(bool(names)))
        return names

    def unjudged(self, *words: Word) -> list[str]:
        """The names of what kept a pair with no break from passing."""
        report = self.judge(*words, status=3)
        self.assertFalse(report["compatible"])
        return sorted(each["name"] for each in report["not_compared"])
