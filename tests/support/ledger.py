"""Reads the ledger that `--stats` prints."""

import re
from typing import NamedTuple

SYMBOL_CLASSES = {
    "typed": "typed",
    "made by the compiler, or local to a function": "generated",
    "indirect, and not declared": "indirect",
    "with no C behind them in the debug data": "foreign",
    "of a sort that this format does not list": "slotless",
    "lost": "lost",
}
DEFINITION_CLASSES = {
    "bound": "bound",
    "cloned or remade by the compiler": "remade",
    "discarded by the linker": "discarded",
    "overridden, or without a symbol": "unnamed",
    "lost": "lost",
}


class Ledger(NamedTuple):
    """Empty classes are left out."""

    symbols: dict[str, int]
    definitions: dict[str, int]


def _side(stats: str, noun: str, classes: dict[str, str]) -> dict[str, int]:
    found = re.search(rf" (\d+) {noun}\n((?: +\d+  .*\n)+)", stats)
    if not found:
        raise AssertionError(f"no account of {noun} in:\n{stats}")
    counts = {classes[text]: int(count) for count, text in re.findall(r"(\d+)  (.*)", found[2])}
    if sum(counts.values()) != int(found[1]):
        raise AssertionError(f"the {noun} do not add up:\n{stats}")
    return {name: count for name, count in counts.items() if count}


def read_ledger(stats: str) -> Ledger:
    """Fails unless both sides balance."""
    return Ledger(
        _side(stats, "symbols", SYMBOL_CLASSES), _side(stats, "definitions", DEFINITION_CLASSES)
    )
