"""Writes CTF and BTF record by record, so that a test can state what no producer would."""

import struct
import zlib
from typing import Mapping, Optional, Sequence, Union

from support.model import KINDS

ARCHIVE_MAGIC = 0x8B47F2A4D7623EEB
VERSIONS = {"gnu": (0xDFF2, 4), "freebsd": (0xCFF1, 3), "illumos": (0xCFF1, 2)}
GNU_SECTIONS = "labels objects functions object_index function_index variables types".split()
SUN_SECTIONS = "labels objects functions types".split()


class Forge:
    """Each method that adds a type returns its id. Nothing is checked or sorted."""

    def __init__(self, dialect: str = "gnu", order: str = "<", parent: str = "") -> None:
        self.is_gnu = dialect == "gnu"
        self.magic, self.version = VERSIONS[dialect]
        self.order = order
        self.word = "H" if dialect == "illumos" else "I"
        self.flags = 6 if self.is_gnu else 0
        self.parent = parent
        self.parent_label = ""
        self.unit_name = ""
        self.last = (0x8000 if self.word == "H" else 0x80000000) if parent else 0
        self.strings = bytearray(1)
        self.offsets = {"": 0}
        self.sections = {name: bytearray() for name in GNU_SECTIONS}

    def pack(self, layout: str, *values: int) -> bytes:
        """`W` in the layout is the dialect's word."""
        return struct.pack(self.order + layout.replace("W", self.word), *values)

    def name(self, text: str) -> int:
        if text not in self.offsets:
            self.offsets[text] = len(self.strings)
            self.strings += text.encode(errors="surrogateescape") + b"\0"
        return self.offsets[text]

    def info(self, kind: str, count: int, root: bool) -> int:
        shift = 11 if self.word == "H" else 26
        return KINDS.index(kind) << shift | root << (shift - 1) | count

    def add(
        self, kind: str, name: str, word: int, data: bytes = b"", count: int = 0, root: bool = True
    ) -> int:
        head = self.pack("IWW", self.name(name), self.info(kind, count, root), word)
        self.sections["types"] += head + data
        self.last += 1
        return self.last

    def integer(
        self, name: str = "int", size: int = 4, encoding: int = 1, bits: Optional[int] = None
    ) -> int:
        word = encoding << 24 | (size * 8 if bits is None else bits)
        return self.add("integer", name, size, self.pack("I", word))

    def slice(self, base: int, bits: int, size: int = 1) -> int:
        return self.add("slice", "", size, self.pack("IHH", base, 0, bits), root=False)

    def pointer(self, target: int) -> int:
        return self.add("pointer", "", target)

    def typedef(self, name: str, target: int) -> int:
        return self.add("typedef", name, target)

    def forward(self, name: str, kind: int = KINDS.index("struct")) -> int:
        return self.add("forward", name, kind)

    def array(self, element: int, count: int, index: int = 1) -> int:
        return self.add("array", "", 0, self.pack("WWI", element, index, count))

    def function(self, result: int, *parameters: int) -> int:
        padded = [*parameters, 0] if len(parameters) % 2 and self.version != 3 else parameters
        data = self.pack("W" * len(padded), *padded)
        return self.add("function", "", result, data, len(parameters))

    def record(
        self,
        name: str,
        size: int,
        members: Sequence[tuple[str, int, int]],
        kind: str = "struct",
        root: bool = True,
    ) -> int:
        """A member is a name, a type and an offset in bits."""
        data = b"".join(
            self.pack("IWW", self.name(member), *((offset, of) if self.is_gnu else (of, offset)))
            for member, of, offset in members
        )
        return self.add(kind, name, size, data, len(members), root)

    def enum(self, name: str, values: Sequence[tuple[str, int]], size: int = 4) -> int:
        data = b"".join(self.pack("Ii", self.name(key), value) for key, value in values)
        return self.add("enum", name, size, data, len(values))

    def label(self, name: str, last: int) -> None:
        self.sections["labels"] += self.pack("II", self.name(name), last)

    def variable(self, name: str, of: int) -> None:
        self.sections["variables"] += self.pack("II", self.name(name), of)

    def symbol(self, table: str, name: str, of: int) -> None:
        """`table` is "object" or "function". Without a name, the table is not indexed."""
        self.sections[f"{table}s"] += self.pack("W", of)
        if name:
            self.sections[f"{table}_index"] += self.pack("I", self.name(name))

    def build(self, compress: bool = False) -> bytes:
        names = [self.parent_label, self.parent] + [self.unit_name] * self.is_gnu
        words = [self.name(name) for name in names]
        body = bytearray()
        for section in GNU_SECTIONS if self.is_gnu else SUN_SECTIONS:
            words.append(len(body))
            body += self.sections[section]
        words += [len(body), len(self.strings)]
        body += self.strings
        head = self.pack(
            "HBB" + "I" * len(words), self.magic, self.version, self.flags | compress, *words
        )
        return head + (zlib.compress(body) if compress else bytes(body))


def archive(members: Mapping[str, bytes], model: int = 2) -> bytes:
    """A GNU archive of the members, in the order given."""
    table, dicts, names = bytearray(), bytearray(), bytearray()
    for name, member in members.items():
        table += struct.pack("<QQ", len(names), len(dicts))
        names += name.encode() + b"\0"
        dicts += struct.pack("<Q", len(member) + 8) + member + bytes(-len(member) % 8)
    start = 40 + len(table)
    head = struct.pack("<5Q", ARCHIVE_MAGIC, model, len(members), start + len(dicts), start)
    return head + table + dicts + names


BTF_KINDS = (
    "VOID INT PTR ARRAY STRUCT UNION ENUM FWD TYPEDEF VOLATILE CONST RESTRICT FUNC FUNC_PROTO VAR "
    "DATASEC FLOAT DECL_TAG TYPE_TAG ENUM64"
).split()


class BtfForge:
    """The same for BTF. With a `base`, it is split from that one as it now stands."""

    def __init__(self, order: str = "<", base: Optional["BtfForge"] = None) -> None:
        self.order = order
        self.last: int = base.last if base else 0
        self.first_string: int = len(base.strings) if base else 0
        self.strings: bytearray = bytearray(0 if base else 1)
        self.types = bytearray()

    def name(self, text: str) -> int:
        if not text:
            return 0
        self.strings += text.encode() + b"\0"
        return self.first_string + len(self.strings) - len(text.encode()) - 1

    def add(
        self,
        kind: str,
        name: str = "",
        word: int = 0,
        *data: Union[int, str],
        count: int = 0,
        flag: bool = False,
    ) -> int:
        """A string among the `data` stands for its offset."""
        words = [self.name(name), flag << 31 | BTF_KINDS.index(kind) << 24 | count, word]
        words += [self.name(each) if isinstance(each, str) else each % 2**32 for each in data]
        self.types += struct.pack(f"{self.order}{len(words)}I", *words)
        self.last += 1
        return self.last

    def listing(
        self,
        kind: str,
        name: str,
        word: int,
        *entries: Sequence[Union[int, str]],
        flag: bool = False,
    ) -> int:
        """Adds a record that has members, enumerators, parameters or variables."""
        data = [each for entry in entries for each in entry]
        return self.add(kind, name, word, *data, count=len(entries), flag=flag)

    def integer(self, name: str = "int", size: int = 4, encoding: int = 1, bits: int = 0) -> int:
        return self.add("INT", name, size, encoding << 24 | (bits or size * 8))

    def build(self) -> bytes:
        sizes = (0, len(self.types), len(self.types), len(self.strings))
        return (
            struct.pack(f"{self.order}HBB5I", 0xEB9F, 1, 0, 24, *sizes) + self.types + self.strings
        )
