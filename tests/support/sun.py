"""Reads FreeBSD's and illumos's CTF as their manuals lay it out, sharing nothing with ctfkit."""

import struct
import zlib
from typing import Any, Optional

from support.elf import FUNCTION, OBJECT, Elf
from support.model import KINDS, Member, Type


class Dict:
    """`symbols` is keyed by name, or for a local by "file:name". An untyped one has None."""

    def __init__(self, data: bytes, parent: Optional["Dict"] = None) -> None:
        elf = Elf(data) if data.startswith(b"\x7fELF") else None
        data = elf.content(".SUNW_ctf") if elf else data
        self.order = {b"\xf1\xcf": "<", b"\xcf\xf1": ">"}[data[:2]]
        self.version, self.flags, *words = struct.unpack_from(self.order + "BB8I", data, 2)
        self._body = zlib.decompress(data[36:]) if self.flags & 1 else data[36:]
        labels, objects, functions, types, self._strings, string_size = words[2:]
        if len(self._body) != self._strings + string_size or types % 4:
            raise ValueError("the header does not describe the body")
        self._word, self._word_bits = {2: ("H", 16), 3: ("I", 32)}[self.version]
        self.parent_label, self.parent_name = map(self._string, words[:2])
        self.by_id: dict[int, Type] = dict(parent.by_id) if parent else {}
        self.types: list[Type] = []
        self.labels = []
        self.symbols: dict[str, Optional[Type]] = {}

        self._at = labels
        while self._at < objects:
            name, last = self._take("II")
            self.labels.append((self._string(name), last))
        self._at = types
        first = 1 + (1 << self._word_bits - 1 if self.parent_name else 0)
        while self._at < self._strings:
            self.types.append(self._cite(first + len(self.types)))
            self._read_type(self.types[-1])
        if elf:
            self._read_symbols(elf, objects, functions, types)
        if any(not found.kind for found in self.by_id.values()):
            raise ValueError("a type is cited but not there")

    def type(self, key: str) -> Optional[Type]:
        return next((found for found in self.types if found.key == key and found.root), None)

    def _take(self, layout: str) -> Any:
        """`W` in the layout is the version's word."""
        layout = self.order + layout.replace("W", self._word)
        self._at += struct.calcsize(layout)
        return struct.unpack_from(layout, self._body, self._at - struct.calcsize(layout))

    def _string(self, offset: int) -> str:
        start = self._strings + offset
        return self._body[start : self._body.index(0, start)].decode()

    def _cite(self, number: int) -> Any:
        return self.by_id.setdefault(number, Type("")) if number else None

    def _info(self) -> tuple[str, bool, int]:
        (info,), shift = self._take("W"), 11 if self.version == 2 else 26
        count = info & (0x3FF if self.version == 2 else 0xFFFFFF)
        return KINDS[info >> shift], bool(info >> shift - 1 & 1), count

    def _read_signature(self, found: Type, result: int, count: int) -> None:
        found.ref, found.parameters = self._cite(result), [
            *map(self._cite, self._take("W" * count))
        ]
        found.variadic = bool(count) and found.parameters[-1] is None
        del found.parameters[count - found.variadic :]

    def _read_member(self, size: int) -> Member:
        if size < (8192 if self.version == 2 else 1 << 29):
            name, number, offset = self._take("IWW")
        else:
            name, number, high, low = self._take("IHxxII" if self.version == 2 else "IIII")
            offset = high << 32 | low
        return Member(self._string(name), offset, self._cite(number))

    def _read_type(self, found: Type) -> None:
        found.name = self._string(*self._take("I"))
        found.kind, found.root, count = self._info()
        (word,) = self._take("W")
        if found.kind in ("integer", "float", "array", "struct", "union", "enum"):
            high, low = self._take("II") if word == (1 << self._word_bits) - 1 else (0, word)
            found.size = high << 32 | low
        if found.kind in ("integer", "float"):
            (word,) = self._take("I")
            found.encoding, found.bits = word >> 24, word & 0xFFFF
        elif found.kind == "array":
            element, _, found.count = self._take("WWI")
            found.ref = self._cite(element)
        elif found.kind == "function":
            self._read_signature(found, word, count)
            self._take("H" * (count % 2 if self.version == 2 else 0))
        elif found.kind in ("struct", "union"):
            found.members = [self._read_member(found.size) for _ in range(count)]
        elif found.kind == "enum":
            pairs = [self._take("Ii") for _ in range(count)]
            found.enumerators = [(self._string(name), value) for name, value in pairs]
        elif found.kind == "forward":
            found.tag = KINDS[word] if word else "struct"
        elif found.kind != "unknown":
            found.ref = self._cite(word)

    def _read_symbols(self, elf: Elf, objects: int, functions: int, end: int) -> None:
        table = elf.table[elf.sections[".SUNW_ctf"].link]
        symbols = elf.symbols(".dynsym" if table.type == 11 else ".symtab")
        for kind, self._at, stop in ((OBJECT, objects, functions), (FUNCTION, functions, end)):
            for symbol in symbols:
                if symbol.has_slot and symbol.type == kind:
                    key = f"{symbol.file}:{symbol.name}".lstrip(":")
                    self.symbols[key] = self._read_slot(kind)
            if not 0 <= stop - self._at < (4 if kind == FUNCTION else 1):
                raise ValueError("the slots do not match the symbol table")

    def _read_slot(self, kind: int) -> Any:
        if kind == OBJECT:
            return self._cite(*self._take("W"))
        name, _, count = self._info()
        if name != "function":
            return None
        found = Type("function")
        self._read_signature(found, self._take("W")[0], count)
        return found
