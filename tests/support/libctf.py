"""Reads GNU CTF through binutils' libctf, as a debugger would."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_long, c_uint32, c_ulong, c_void_p
from pathlib import Path
from typing import Any, Iterator, Optional

from support.model import KINDS, Member, Type

_LIBRARY = ctypes.CDLL("libctf.so.0")
_ERROR = -1
_VARARG = 1
_P = c_void_p


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(_LIBRARY, f"ctf_{name}")
    function.restype, function.argtypes = result, arguments
    return function


class _Encoding(ctypes.Structure):
    _fields_ = [("format", c_uint32), ("offset", c_uint32), ("bits", c_uint32)]


class _Array(ctypes.Structure):
    _fields_ = [("contents", c_ulong), ("index", c_ulong), ("count", c_uint32)]


class _Function(ctypes.Structure):
    _fields_ = [("result", c_ulong), ("count", c_uint32), ("flags", c_uint32)]


_open = _bind("open", _P, c_char_p, c_char_p, POINTER(c_int))
_close = _bind("close", None, _P)
_errmsg = _bind("errmsg", c_char_p, c_int)
_archive_count = _bind("archive_count", c_ulong, _P)
_archive_next = _bind("archive_next", _P, _P, _P, _P, c_int, POINTER(c_int))
_dict_close = _bind("dict_close", None, _P)
_import = _bind("import", c_int, _P, _P)
_parent_name = _bind("parent_name", c_char_p, _P)
_cuname = _bind("cuname", c_char_p, _P)
_label = _bind("label_topmost", c_char_p, _P)
_type_next = _bind("type_next", c_long, _P, _P, POINTER(c_int), c_int)
_kind = _bind("type_kind", c_int, _P, c_long)
_kind_forwarded = _bind("type_kind_forwarded", c_int, _P, c_long)
_name = _bind("type_name_raw", c_char_p, _P, c_long)
_size = _bind("type_size", c_long, _P, c_long)
_reference = _bind("type_reference", c_long, _P, c_long)
_encoding = _bind("type_encoding", c_int, _P, c_long, _P)
_array_info = _bind("array_info", c_int, _P, c_long, _P)
_function_info = _bind("func_type_info", c_int, _P, c_long, _P)
_function_args = _bind("func_type_args", c_int, _P, c_long, c_uint32, _P)
_member_next = _bind("member_next", c_long, _P, c_long, _P, _P, _P, c_int)
_enum_next = _bind("enum_next", c_char_p, _P, c_long, _P, _P)
_by_name = _bind("lookup_by_name", c_long, _P, c_char_p)
_by_symbol = _bind("lookup_by_symbol", c_long, _P, c_ulong)
_by_symbol_name = _bind("lookup_by_symbol_name", c_long, _P, c_char_p)
_by_variable = _bind("lookup_variable", c_long, _P, c_char_p)
_symbol_next = _bind("symbol_next", c_long, _P, _P, _P, c_int)
_variable_next = _bind("variable_next", c_long, _P, _P, _P)


def _text(raw: Optional[bytes]) -> str:
    return (raw or b"").decode(errors="surrogateescape")


class Dict:
    """One dictionary. Lookups fall back to its parent, and give None for what is absent."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        self.parent: Optional[Dict] = None
        self.parent_name = _text(_parent_name(handle))
        self.unit_name = _text(_cuname(handle))
        self.label = _text(_label(handle))
        self._types: dict[int, Type] = {}
        self._roots: dict[int, bool] = {}
        cursor, flag = _P(), c_int()
        while (found := _type_next(handle, byref(cursor), byref(flag), 1)) != _ERROR:
            self._roots[found] = bool(flag.value)

    def adopt(self, parent: "Dict") -> None:
        if _import(self.handle, parent.handle) != 0:
            raise ValueError("libctf refuses the parent")
        self.parent = parent

    @property
    def types(self) -> list[Type]:
        """Its own, in order."""
        return [found for number in self._roots if (found := self._load(number))]

    def type(self, name: str) -> Optional[Type]:
        return self._load(_by_name(self.handle, name.encode()))

    def symbol(self, name: str) -> Optional[Type]:
        return self._load(_by_symbol_name(self.handle, name.encode()))

    def symbol_number(self, number: int) -> Optional[Type]:
        return self._load(_by_symbol(self.handle, number))

    def variable(self, name: str) -> Optional[Type]:
        return self._load(_by_variable(self.handle, name.encode()))

    @property
    def symbols(self) -> dict[str, Optional[Type]]:
        """Its own objects and functions, by iteration."""
        return {**dict(self._entries(_symbol_next, 0)), **dict(self._entries(_symbol_next, 1))}

    @property
    def variables(self) -> dict[str, Optional[Type]]:
        return dict(self._entries(_variable_next))

    def _entries(self, step: Any, *rest: int) -> Iterator[tuple[str, Optional[Type]]]:
        cursor, name = _P(), c_char_p()
        while (number := step(self.handle, byref(cursor), byref(name), *rest)) != _ERROR:
            yield _text(name.value), self._load(number)

    def _load(self, number: int) -> Optional[Type]:
        pending: list[tuple[Dict, int]] = []
        found = self._cite(number, pending)
        while pending:
            owner, number = pending.pop()
            owner._fill(number, pending)
        return found

    def _cite(self, number: int, pending: list[tuple["Dict", int]]) -> Optional[Type]:
        if number <= 0:
            return None
        owner = self if number in self._roots else self.parent
        if not owner or number not in owner._roots:
            raise ValueError(f"type {number:#x} does not exist")
        if number not in owner._types:
            owner._types[number] = Type("unknown", root=owner._roots[number])
            pending.append((owner, number))
        return owner._types[number]

    def _fill(self, number: int, pending: list[tuple["Dict", int]]) -> None:
        def cite(target: int) -> Any:
            return self._cite(target, pending)

        handle, found, encoding = self.handle, self._types[number], _Encoding()
        found.kind = KINDS[_kind(handle, number)]
        found.size = max(_size(handle, number), 0)
        found.ref = cite(_reference(handle, number))
        # libctf gives a slice its base's kind. No other type has both a target and an encoding.
        if _encoding(handle, number, byref(encoding)) == 0 and (found.ref or found.kind != "enum"):
            found.bits = encoding.bits
            if found.ref:
                found.kind = "slice"
                return
            found.encoding = encoding.format
        found.name = _text(_name(handle, number))
        cursor = _P()
        if found.kind == "forward":
            found.tag = KINDS[_kind_forwarded(handle, number)]
        elif found.kind == "array":
            array = _Array()
            _array_info(handle, number, byref(array))
            found.ref, found.count = cite(array.contents), array.count
        elif found.kind == "function":
            info = _Function()
            _function_info(handle, number, byref(info))
            parameters = (c_ulong * info.count)()
            _function_args(handle, number, info.count, parameters)
            found.ref, found.variadic = cite(info.result), bool(info.flags & _VARARG)
            found.parameters = [cite(parameter) for parameter in parameters]
        elif found.kind in ("struct", "union"):
            name, target = c_char_p(), c_ulong()
            outputs = byref(cursor), byref(name), byref(target)
            while (offset := _member_next(handle, number, *outputs, 0)) != _ERROR:
                found.members.append(Member(_text(name.value), offset, cite(target.value)))
        elif found.kind == "enum":
            value = c_int()
            while label := _enum_next(handle, number, byref(cursor), byref(value)):
                found.enumerators.append((_text(label), value.value))


class File:
    """An ELF file or a raw one. `parent` is the dictionary that names no parent."""

    def __init__(self, path: Path, parent: Optional[Dict] = None) -> None:
        error, cursor, name = c_int(), _P(), c_char_p()
        self.dicts: dict[str, Dict] = {}
        self._archive = _open(str(path).encode(), None, byref(error))
        if not self._archive:
            raise ValueError(f"{path}: libctf: {_text(_errmsg(error.value))}")
        while handle := _archive_next(self._archive, byref(cursor), byref(name), 0, byref(error)):
            self.dicts[_text(name.value)] = Dict(handle)
        if len(self.dicts) != _archive_count(self._archive):
            raise ValueError(f"{path}: libctf, in a member: {_text(_errmsg(error.value))}")
        self.parent = parent or next(d for d in self.dicts.values() if not d.parent_name)
        self.children = {name: d for name, d in self.dicts.items() if d is not self.parent}
        for child in self.children.values():
            child.adopt(self.parent)

    def view(self, unit: str) -> Dict:
        """What a debugger sees from the unit whose name ends in `unit`."""
        found = [d for name, d in self.children.items() if f"/{name}".endswith(f"/{unit}")]
        return found[0] if found else self.parent

    def close(self) -> None:
        for dictionary in [*self.children.values(), self.parent]:
            if dictionary in self.dicts.values():
                _dict_close(dictionary.handle)
        _close(self._archive)
