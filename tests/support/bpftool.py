"""Reads BTF through bpftool and libbpf, as a BPF loader would."""

import ctypes
import json
import shutil
import subprocess
from pathlib import Path
from typing import Any, Optional

from support.model import BOOL, SIGNED, Member, Type

# Debian keeps it off the PATH of ordinary users.
PROGRAM = shutil.which("bpftool") or "/usr/sbin/bpftool"
KINDS = {"INT": "integer", "PTR": "pointer", "FUNC_PROTO": "function", "FWD": "forward"}
KINDS |= {"ENUM64": "enum", "TYPE_TAG": "tag"}
NOT_TYPES = ("FUNC", "VAR", "DATASEC", "DECL_TAG")
Record = dict[str, Any]


def _dump(path: Path, base: Optional[Path] = None) -> list[Record]:
    command = [PROGRAM, "-j", *(["-B", str(base)] if base else []), "btf", "dump", "file"]
    result = subprocess.run([*command, str(path)], capture_output=True, check=True)
    records: list[Record] = json.loads(result.stdout)["types"]
    return records


def _name(record: Record) -> str:
    return "" if record["name"] == "(anon)" else str(record["name"])


class Btf:
    """`records` are the file's own, as bpftool gives them."""

    def __init__(self, path: Path, base: Optional[Path] = None) -> None:
        self.records = _dump(path, base)
        self.by_id = {each["id"]: each for each in [*(_dump(base) if base else []), *self.records]}
        self._types = {
            number: Type(KINDS.get(each["kind"], each["kind"].lower()), _name(each))
            for number, each in self.by_id.items()
        }
        self._types[0] = Type("integer", "void", encoding=SIGNED)
        for number, each in self.by_id.items():
            if each["kind"] not in NOT_TYPES:
                self._fill(self._types[number], each)

    def _fill(self, found: Type, record: Record) -> None:
        found.size, found.count = record.get("size", 0), record.get("nr_elems", 0)
        found.bits, found.tag = record.get("nr_bits", 0), record.get("fwd_kind", "")
        if found.kind in ("integer", "enum"):
            found.encoding = {"SIGNED": SIGNED, "BOOL": BOOL}.get(record["encoding"], 0)
        found.ref = self._types.get(record.get("type_id", record.get("ret_type_id")))
        found.enumerators = [(each["name"], each["val"]) for each in record.get("values", [])]
        if record["kind"] == "ENUM" and not found.encoding:  # its JSON extends the sign anyway
            found.enumerators = [(name, value % 2**32) for name, value in found.enumerators]
        parameters = [each["type_id"] for each in record.get("params", [])]
        found.variadic = parameters[-1:] == [0]
        found.parameters = [self._types[number] for number in parameters if number]
        for member in record.get("members", []):
            held = self._types[member["type_id"]]
            if "bitfield_size" in member:
                held = Type("slice", ref=held, bits=member["bitfield_size"], root=False)
            found.members.append(Member(_name(member), member["bits_offset"], held))

    def of_kind(self, *kinds: str) -> list[Record]:
        return [each for each in self.records if each["kind"] in kinds]

    @property
    def types(self) -> list[Type]:
        return [self._types[each["id"]] for each in self.records if each["kind"] not in NOT_TYPES]

    def type(self, key: str) -> Optional[Type]:
        """The first of that name, as consumers take it."""
        return next((each for each in self.types if each.key == key), None)

    @property
    def symbols(self) -> dict[str, Type]:
        return {each["name"]: self._types[each["type_id"]] for each in self.of_kind("FUNC", "VAR")}

    def parameter_names(self, function: str) -> list[str]:
        (record,) = (each for each in self.of_kind("FUNC") if each["name"] == function)
        return [_name(each) for each in self.by_id[record["type_id"]]["params"]]

    @property
    def sections(self) -> dict[str, list[tuple[str, int, int]]]:
        """Each variable's name, offset and size."""
        return {
            each["name"]: [
                (self.by_id[entry["type_id"]]["name"], entry["offset"], entry["size"])
                for entry in each["vars"]
            ]
            for each in self.of_kind("DATASEC")
        }

    @property
    def declaration_tags(self) -> set[tuple[str, str, int]]:
        """Each tag's text, its target's name, and the index of a member or parameter."""
        return {
            (each["name"], self.by_id[each["type_id"]]["name"], each["component_idx"])
            for each in self.of_kind("DECL_TAG")
        }


def records_that_libbpf_merges(path: Path) -> int:
    """How many records its own deduplicator takes out."""
    library = ctypes.CDLL("libbpf.so.1")
    library.btf__parse.restype = ctypes.c_void_p
    handle = ctypes.c_void_p(library.btf__parse(str(path).encode(), None))
    before: int = library.btf__type_cnt(handle) if handle else 0
    if not handle or library.btf__dedup(handle, None) != 0:
        raise ValueError(f"{path}: libbpf refuses it")
    after: int = library.btf__type_cnt(handle)
    library.btf__free(handle)
    return before - after


def header(path: Path) -> str:
    command = [PROGRAM, "btf", "dump", "file", str(path), "format", "c"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
