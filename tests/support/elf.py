"""Just enough of ELF to find a section's bytes, the symbols and the segments."""

import struct
from typing import Any, NamedTuple

OBJECT, FUNCTION, FILE = 1, 2, 4
ABSOLUTE, EXTENDED = 0xFFF1, 0xFFFF


class Section(NamedTuple):
    name_offset: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


class Symbol(NamedTuple):
    number: int
    name: str
    file: str  # for a local
    type: int
    section: int
    value: int
    size: int

    @property
    def has_slot(self) -> bool:
        """Whether CTF's tables in symbol order have a place for it."""
        if self.type == OBJECT and self.section == ABSOLUTE and not self.value:
            return False
        is_named = self.name not in ("", "_START_", "_END_")
        return self.type in (OBJECT, FUNCTION) and self.section != 0 and is_named


class Elf:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.is_64 = data[4] == 2
        self.order = "<" if data[5] == 1 else ">"
        header = self._unpack("HHIAAAIHHHHHH", 16)
        segments_at, table, _, self.header_size, segment_size, segment_count = header[4:10]
        entry_size, count, names = header[10:]
        self.segment_offsets = [segments_at + i * segment_size for i in range(segment_count)]
        first = Section(*self._unpack("IIAAAAIIAA", table))
        self.table = [
            Section(*self._unpack("IIAAAAIIAA", table + i * entry_size))
            for i in range(count or first.size)
        ]
        names = self.table[first.link if names == EXTENDED else names]
        # Of several with one name, readers take the first.
        self.sections = {self._string(names, each.name_offset): each for each in self.table[::-1]}

    def _unpack(self, layout: str, offset: int) -> Any:
        """`A` in the layout is an address."""
        layout = self.order + layout.replace("A", "Q" if self.is_64 else "I")
        return struct.unpack_from(layout, self.data, offset)

    def _string(self, table: Section, offset: int) -> str:
        start = table.offset + offset
        return self.data[start : self.data.index(0, start)].decode()

    def content(self, name: str) -> bytes:
        section = self.sections[name]
        return self.data[section.offset : section.offset + section.size]

    def symbols(self, name: str = ".symtab") -> list[Symbol]:
        table, found, file = self.sections[name], [], ""
        for number in range(table.size // table.entry_size):
            at = table.offset + number * table.entry_size
            if self.is_64:
                offset, info, _, section, value, size = self._unpack("IBBHAA", at)
            else:
                offset, value, size, info, _, section = self._unpack("IAIBBH", at)
            text = self._string(self.table[table.link], offset)
            file = text if info & 15 == FILE else file
            source = "" if info >> 4 else file
            found.append(Symbol(number, text, source, info & 15, section, value, size))
        return found

    def loaded(self) -> list[bytes]:
        """Each segment's bytes, and each loaded section's, but for the section table's fields."""
        data = bytearray(self.data)
        table_field = slice(40, 48) if self.is_64 else slice(32, 36)
        data[table_field] = bytes(8 if self.is_64 else 4)
        data[self.header_size - 4 : self.header_size] = bytes(4)
        fields = "8xA16xA" if self.is_64 else "4xA8xA"
        ranges = [self._unpack(fields, at) for at in self.segment_offsets]
        ranges += [(s.offset, s.size) for s in self.table if s.flags & 2 and s.type != 8]
        return [bytes(data[offset : offset + size]) for offset, size in [(0, 24), *ranges]]
