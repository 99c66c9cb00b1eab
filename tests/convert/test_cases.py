"""The programs in cases/, of kinds that have broken other tools, whole and object by object."""

import json

from support import harness
from support.declarations import layout_of
from support.model import SIGNED


def members(record):
    return [(name, offset, repr(held)) for name, offset, held in record.members]


class Cases(harness.Case):
    def outputs(self, name, *flags, compilers=("gcc", "clang"), warning="^$"):
        """Yields the CTF of the program as made by each compiler and in each way."""
        sources = sorted((harness.CASES / name).glob("*.c"))
        objects = [f"{source.stem}.o" for source in sources]
        for cc in compilers:
            self.call(cc, "-g", *flags, "-c", *sources)
            self.call(cc, "-g", *flags, "-o", "prog", *objects)
            yield self.convert("prog", warning=warning)
            if "-flto" not in flags:
                result = self.call("ctfconvert", "--exclude-from-link", *objects)
                self.assertRegex(result.stderr, warning)
                self.quietly("ctfmerge", "-o", "prog", *objects)
                yield self.sound("prog")

    def assert_record(self, found, key, size, expected):
        record = found.parent.type(key)
        self.assertEqual((record.size, members(record)), (size, expected))

    def assert_enum_sizes(self, **expected):
        """libctf says 4 for every enum, whatever the file has."""
        types = json.loads(self.quietly("ctfdump", "--json", "out"))["dictionaries"][0]["types"]
        self.assertEqual({t["name"]: t["size"] for t in types if t["kind"] == "enum"}, expected)

    def assert_counted_list(self, found, tag):
        expected = [("count", 0, "short unsigned int"), ("names", 64, "[5] * const char")]
        self.assert_record(
            found, f"struct {tag}", 56, [*expected, ("more", 384, f"* struct {tag}")]
        )
        self.assert_symbols(found.parent, **{f"{tag}_count": f"(* const struct {tag}) int"})

    def test_anonymous_members(self):
        for found in self.outputs("anonymous-members"):
            expected = [("when", 0, "int"), ("", 64, "union"), ("", 128, "union")]
            self.assert_record(found, "struct event", 24, expected)
            event = found.parent.type("struct event")
            self.assertEqual([held.size for _, _, held in event.members], [4, 8, 4])
            offsets = {"": 24, "when": 0, "x": 64, "y": 80, "key": 64, "raw": 64}
            layout = {name: (at, 0) for name, at in dict(offsets, code=128, level=128).items()}
            self.assertEqual(layout_of(event), dict(layout, shift=(72, 1), alt=(73, 1)))

    def test_array_dimension_order(self):
        for found in self.outputs("array-dimension-order"):
            expected = [("cell", 0, "[2] [3] [7] short int"), ("row", 704, "* [11] int")]
            self.assert_record(found, "struct board", 104, [*expected, ("end", 768, "char")])

    def test_atomic_qualifier(self):
        for found in self.outputs("atomic-qualifier"):
            expected = [("tag", 0, "char"), ("users", 32, "int"), ("hits", 64, "tally_t")]
            expected += [("range", 128, "struct pair"), ("slot", 192, "volatile * int")]
            expected += [("name", 256, "restrict * char")]
            self.assert_record(found, "struct meter", 40, expected)
            self.assertEqual(repr(found.parent.type("tally_t").ref), "long unsigned int")

    def test_bit_fields_of_dwarf_5(self):
        for found in self.outputs("bitfield-dwarf5", "-gdwarf-5", compilers=["gcc"]):
            expected = [("id", 0, "unsigned char"), ("open", 8, "unsigned int:1")]
            expected += [("stuck", 9, "unsigned int:1"), ("warm", 10, "unsigned int:1")]
            expected += [("trim", 11, "int:7"), ("whole", 32, "reg_t:32"), ("armed", 64, "_Bool:1")]
            expected += [("ticks", 65, "long long unsigned int:41")]
            self.assert_record(found, "struct valve", 16, expected)

    def test_compressed_sections(self):
        for found in self.outputs("compressed-sections", "-gz=zlib"):
            self.assert_counted_list(found, "bundle")

    def test_conflicting_definitions(self):
        for found in self.outputs("conflicting-definitions"):
            for unit, side, size, names, idle in (
                ("main.c", "net", 4, ["fd"], 1),
                ("disk.c", "disk", 16, ["block", "dirty"], 9),
            ):
                view = found.view(unit)
                state = view.symbol(f"{side}_owner").member("s").type.ref
                self.assertEqual((state.size, [m.name for m in state.members]), (size, names))
                self.assertIs(view.type("struct state"), state)
                self.assertEqual(view.type(f"enum {side}_mode").enumerators, [("IDLE", idle)])

    def test_enum_with_many_values(self):
        for found in self.outputs("enum-many-values", compilers=["gcc"]):
            self.assert_record(
                found, "struct insn", 8, [("op", 0, "enum opcode"), ("width", 32, "char")]
            )
            values = found.parent.type("enum opcode").enumerators
            self.assertTrue(values == [(f"OP{n:05}", n) for n in range(70000)])

    def test_narrow_enums(self):
        for found in self.outputs("enum-narrow"):
            expected = [("gear", 0, "enum gear"), ("tilt", 16, "enum tilt")]
            expected += [("left", 32, "enum lamp:2"), ("right", 34, "enum lamp:2")]
            self.assert_record(found, "struct dash", 8, expected)
            self.assert_enum_sizes(gear=1, tilt=2, lamp=4)
            self.assertIn(("GEAR_DRIVE", 250), found.parent.type("enum gear").enumerators)
            self.assertIn(("TILT_DOWN", -300), found.parent.type("enum tilt").enumerators)

    def test_wide_enumerators(self):
        for found in self.outputs("enum-wide-values", warning="warning: 2 enumerators left out"):
            expected = [("span", 0, "enum span"), ("mask", 64, "enum mask")]
            self.assert_record(found, "struct ruler", 16, expected)
            self.assert_enum_sizes(span=8, mask=4)
            self.assertEqual(found.parent.type("enum span").enumerators, [("SPAN_ONE", 1)])
            self.assertIn(("MASK_TOP", -0x80000000), found.parent.type("enum mask").enumerators)
        listed = self.call("ctfconvert", "-v", "-o", "out", "main.o").stderr
        self.assertRegex(listed, r"main.c: SPAN_BACK of enum span.*\n.*main.c: SPAN_FAR of enum")
        self.fails(
            "main.o: --strict: 2 enumerators", "ctfconvert", "--strict", "-o", "no", "main.o"
        )
        self.assertFalse((self.dir / "no").exists())

    def test_huge_struct(self):
        for found in self.outputs("huge-struct-offsets"):
            expected = [("head", 0, "[9000] char"), ("near", 72000, "int")]
            expected += [("gap", 72032, "[600000000] char"), ("far", 4800072032, "int")]
            expected += [("bulk", 4800072064, "[1200000000] int"), ("beyond", 43200072064, "int")]
            self.assert_record(found, "struct window", 5400009012, expected)

    def test_lto(self):
        for found in self.outputs("lto-gcc", "-O2", "-flto"):
            expected = [("depth", 0, "int"), ("volume", 64, "long int")]
            self.assert_record(found, "struct tank", 16, expected)
            self.assertEqual([t.key for t in found.parent.types].count("struct tank"), 1)
            self.assertEqual(found.children, {})
            self.assert_symbols(
                found.parent, tank="struct tank", fill="(* struct tank, int) long int"
            )

    def test_many_types(self):
        for found in self.outputs("many-types", compilers=["gcc"]):
            records = [t for t in found.parent.types if t.kind == "struct"]
            self.assertTrue(sorted(t.name for t in records) == [f"s{n:05}" for n in range(20000)])
            self.assertTrue(all(t.size == 8 and t.member("next").type.ref is t for t in records))

    def test_optimised_clones(self):
        for found in self.outputs("optimised-clones", "-O2", compilers=["gcc"]):
            clones = [s.name for s in self.elf("main.o").symbols() if s.type == 2 and "." in s.name]
            self.assertEqual({name.split(".")[0] for name in clones}, {"haul", "weigh", "scale"})
            self.assert_symbols(found.parent, **dict.fromkeys(clones))
            self.assert_symbols(found.parent, haul="(* struct cart, int) int", cart="struct cart")
            self.assertEqual(found.parent.type("struct cart").size, 72)

    def test_statics_of_one_name(self):
        for found in self.outputs("same-name-statics"):
            self.assert_symbols(found.view("main.c"), probe="(int) int", level="char")
            self.assert_symbols(
                found.view("other.c"), probe="(* const char, long int) double", level="[3] double"
            )

    def test_split_dwarf(self):
        for found in self.outputs("split-dwarf", "-gsplit-dwarf"):
            self.assert_counted_list(found, "parcel")
        (self.dir / "main.dwo").unlink()
        for file in ("prog", "main.o"):
            self.fails(f"{file}: the split DWARF file is missing.*main.dwo", "ctfconvert", file)

    def test_type_units(self):
        flags = ["-gdwarf-5", "-fdebug-types-section"]
        for found in self.outputs("type-units", *flags, compilers=["gcc"]):
            self.assert_counted_list(found, "ledger")

    def test_units_without_types(self):
        stubs = []
        for found in self.outputs("unit-without-types"):
            self.assert_record(found, "struct clock", 8, [("ticks", 0, "long int")])
            self.assert_symbols(found.parent, clock_state="struct clock", main="() int")
            stubs.append(repr(found.parent.symbol("bare_stub")))
        # Only GCC describes a declaration here, and an object's CTF has no undefined symbols.
        self.assertEqual(stubs, ["() int", "None", "None", "None"])

    def test_vector_member(self):
        for found in self.outputs("vector-member"):
            expected = [("tag", 0, "char"), ("speed", 128, "quad_t"), ("after", 256, "int")]
            self.assert_record(found, "struct body", 48, expected)
            self.assertEqual(repr(found.parent.type("quad_t").ref), "[4] float")

    def test_wide_and_complex_scalars(self):
        for found in self.outputs("wide-and-complex-scalars"):
            expected = [("sum", 0, "__int128"), ("key", 128, "__int128 unsigned:100")]
            expected += [("precise", 256, "long double"), ("phase", 384, "complex float")]
            expected += [("wave", 448, "complex double"), ("delta", 576, "signed char")]
            self.assert_record(found, "struct sample", 80, expected)
            held = [member.type for member in found.parent.type("struct sample").members]
            self.assertEqual([t.size for t in held], [16, 16, 16, 8, 16, 1])
            self.assertEqual([t.encoding for t in held], [SIGNED, 0, 6, 3, 4, 3])
