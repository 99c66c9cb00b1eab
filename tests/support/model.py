"""C types as linked Python objects, whichever reader or generator made them."""

from dataclasses import dataclass, field
from typing import NamedTuple, Optional

KINDS = (
    "unknown integer float pointer array function struct union enum forward "
    "typedef volatile const restrict slice"
).split()
QUALIFIERS = ("volatile", "const", "restrict")
SIGNED, CHAR, BOOL = 1, 2, 4


class Member(NamedTuple):
    name: str
    offset: int  # in bits
    type: "Type"


@dataclass(eq=False, repr=False)
class Type:
    kind: str
    name: str = ""
    size: int = 0  # in bytes
    ref: Optional["Type"] = None  # a target, an element, a result, or a slice's base
    count: int = 0  # of an array's elements
    encoding: int = 0
    bits: int = 0
    tag: str = ""  # of a forward: struct, union or enum
    members: list[Member] = field(default_factory=list)
    enumerators: list[tuple[str, int]] = field(default_factory=list)
    parameters: list["Type"] = field(default_factory=list)
    variadic: bool = False
    root: bool = True

    @property
    def key(self) -> str:
        """The name by which C looks it up, such as "struct s"; empty if it has none."""
        keyword = self.tag or (self.kind if self.kind in ("struct", "union", "enum") else "")
        return f"{keyword} {self.name}".strip() if self.name else ""

    def member(self, name: str) -> Member:
        return next(member for member in self.members if member.name == name)

    def resolved(self) -> "Type":
        """Looks through typedefs and qualifiers."""
        found = self
        while found.kind in ("typedef", *QUALIFIERS) and found.ref:
            found = found.ref
        return found

    def __repr__(self) -> str:
        """Reads from the outside in: `* const char`, `[2] [3] int`, `(int, ...) void`."""
        if self.kind == "pointer":
            return f"* {self.ref}"
        if self.kind in QUALIFIERS:
            return f"{self.kind} {self.ref}"
        if self.kind == "array":
            return f"[{self.count}] {self.ref}"
        if self.kind == "slice":
            return f"{self.ref}:{self.bits}"
        if self.kind == "function":
            parameters = [*map(repr, self.parameters), *["..."] * self.variadic]
            return f"({', '.join(parameters)}) {self.ref}"
        return self.key or self.kind
