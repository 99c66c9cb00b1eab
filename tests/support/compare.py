"""A slow comparer of type graphs, written from the merger's invariants and not from its method."""

from typing import Any, Callable, Hashable, Iterable, Optional

from support.model import QUALIFIERS, Type

Describe = Callable[[Type], Hashable]


def own_fields(each: Type) -> Hashable:
    """All that a type says without its edges. libctf does not tell an enum's size."""
    size = each.size if each.kind in ("integer", "float", "struct", "union") else 0
    members = tuple((member.name, member.offset) for member in each.members)
    shape = each.count, len(each.parameters), each.variadic, tuple(each.enumerators)
    return each.kind, each.key, size, each.encoding, each.bits, members, shape


def edges(each: Type) -> list[Optional[Type]]:
    return [each.ref, *each.parameters, *(member.type for member in each.members)]


class Comparer:
    """Remembers the pairs that it has proved, so that many walks over one graph stay cheap."""

    def __init__(self, describe: Describe = own_fields, frozen_parent: bool = False) -> None:
        self._describe = describe
        self._frozen_parent = frozen_parent
        self._proved: set[tuple[Type, Type, bool]] = set()

    def difference(self, source: Optional[Type], output: Optional[Type]) -> str:
        """Walks an input type beside its output. Only a forward may have become a definition."""
        pending: list[tuple[Any, Any, bool]] = [(source, output, True)]
        seen = set()
        while pending:
            pair = old, new, by_value = pending.pop()
            if pair in seen or pair in self._proved or not (old or new):
                continue
            seen.add(pair)
            if old and new and old.key == new.key:
                # A frozen parent's forward may stand for a definition, but only behind a pointer.
                may_forget = self._frozen_parent and not by_value
                if old.kind == "forward" or (new.kind == "forward" and may_forget):
                    continue
            if not old or not new or self._describe(old) != self._describe(new):
                return f"{old and self._describe(old)} became {new and self._describe(new)}"
            if old.kind not in ("typedef", "array", "slice", *QUALIFIERS):
                by_value = old.kind in ("struct", "union")
            pending += [(a, b, by_value) for a, b in zip(edges(old), edges(new))]
        self._proved |= seen
        return ""


def twins(types: Iterable[Type]) -> list[tuple[Type, Type]]:
    """The pairs among `types` that unfold alike and are both root or both not."""
    own = list(types)
    everything, pending = set(own), list(own)
    while pending:
        fresh = {cited for cited in edges(pending.pop()) if cited and cited not in everything}
        everything |= fresh
        pending += fresh

    labels: dict[Optional[Type], Hashable] = {each: own_fields(each) for each in everything}
    count = 0
    while count < (count := len(set(labels.values()))):
        numbers: dict[Hashable, int] = {}
        labels = {
            each: numbers.setdefault((labels[each], *map(labels.get, edges(each))), len(numbers))
            for each in everything
        }
    first: dict[Hashable, Type] = {}
    pairs = [(first.setdefault((labels[each], each.root), each), each) for each in own]
    return [(a, b) for a, b in pairs if a is not b]
