"""Kernels as distributions ship them: with built-in modules, and with compressed ones."""

import codecs

from support.builds import Builds

TASK = "struct task { int pid; };"
UNITS = {
    "core": "struct state { char core; }; struct task init_task = {1}; struct state idle = {1};"
    "int schedule(struct task *t) { return t->pid; }",
    "ext4": "__attribute__((weak)) int last_data; struct inode { long size; } ext4_root = {2};"
    "long ext4_size(struct inode *i) { return i->size; }",
    "crc": "struct state { long crc[2]; } crc_seed = {3}; int crc_step(struct state *s) {}",
    "last": "int last_data = 4; int last_call(void) { return last_data; }",
}
SCRIPT = """SECTIONS { . = 0xffffffff81000000;
    .text : { _text = .; *(.text) } .data : { _sdata = .; *(.data) } }"""
KERNEL = ("ctfconvert", "--kernel", "-o", "out")
RANGES = "modules.builtin.ranges"


class Kernel(Builds):
    def setUp(self):
        super().setUp()
        sources = {name: TASK + source for name, source in UNITS.items()}
        objects = self.objects(sources, "-fno-pie", "-mcmodel=kernel")
        self.call("ld", "-T", self.write("script", SCRIPT), "-o", "vmlinux", *objects)

    def module(self, path, source):
        self.write(path, self.read(self.compile("module", TASK + source)))
        return path


class BuiltIn(Kernel):
    def ranges(self):
        at = {symbol.name: symbol.value for symbol in self.elf("vmlinux").symbols()}
        lines = (
            (".text", "_text", "_text", "_text", "= _text"),
            (".text", "_text", "ext4_size", "crc_step", "ext4"),
            (".text", "_text", "crc_step", "last_call", "crc-a crc_b"),
            (".data", "_sdata", "_sdata", "_sdata", "= _sdata"),
            (".data", "_sdata", "ext4_root", "crc_seed", "ext4"),
            (".data", "_sdata", "crc_seed", "last_data", "crc_a crc-b"),
        )
        return "".join(
            f"{section} {at[start] - at[base]:08x}-{at[end] - at[base]:08x} {rest}\n"
            for section, base, start, end, rest in lines
        )

    def test_each_symbol_is_in_the_member_that_its_address_gives(self):
        self.write("list", self.ranges())
        command = [*KERNEL, "--builtin-ranges=list", "vmlinux", self.module("loop.ko", "int loop;")]
        self.quietly(*command)
        found = self.sound("out")
        self.assertEqual(
            {name: set(member.variables) for name, member in found.dicts.items()},
            {
                "shared_ctf": set(),
                "vmlinux": {"init_task", "idle", "schedule", "last_data", "last_call"},
                "ext4": {"ext4_root", "ext4_size"},
                "crc_a": {"crc_seed", "crc_step"},
                "crc_b": {"crc_seed", "crc_step"},
                "loop": {"loop"},
            },
        )
        self.assertEqual(self.ledger(*command), ({"typed": 10}, {"bound": 10, "unnamed": 1}))
        # A unit goes by its code, since its weak variable has the address of another's.
        self.assertIn("struct inode", [each.key for each in found.dicts["ext4"].types])

        # Both modules of a shared range see their own struct, which conflicts with the kernel's.
        self.assertEqual(found.dicts["vmlinux"].variable("idle").size, 1)
        for member in (found.dicts["crc_a"], found.dicts["crc_b"]):
            self.assertEqual(member.variable("crc_seed").size, 16)
            self.assertEqual(member.variable("crc_step").parameters[0].ref.size, 16)

    def test_the_list_is_found_where_it_is_installed(self):
        self.write("list", self.ranges())
        self.quietly(*KERNEL, "--builtin-ranges=list", "vmlinux")
        expected = self.read("out")
        for number, (kernel, folder) in enumerate(
            (
                ("build/vmlinux", "build"),
                ("usr/lib/debug/boot/vmlinux-6.12", "lib/modules/6.12"),
                ("usr/lib/debug/lib/modules/6.12/vmlinux", "usr/lib/modules/6.12"),
            )
        ):
            self.write(f"{number}/{folder}/{RANGES}", self.ranges())
            self.quietly(*KERNEL, self.write(f"{number}/{kernel}", self.read("vmlinux")))
            self.assertEqual(self.read("out"), expected, kernel)

        self.write(f"6.12/{RANGES}", self.ranges())
        self.module("6.12/kernel/loop.ko", "int loop;")
        for folder in ("6.12", "6.12/kernel"):
            self.quietly(*KERNEL, "vmlinux", folder)
            self.assertLessEqual({"ext4", "loop"}, set(self.open("out").dicts))

    def test_the_list_as_editors_save_it(self):
        text = self.ranges()
        outputs = set()
        for content in (text, codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(), text.strip()):
            self.write(RANGES, content)
            self.quietly(*KERNEL, "vmlinux")
            outputs.add(self.read("out"))
        self.assertEqual(len(outputs), 1)
        self.assertIn("crc_b", self.open("out").dicts)

    def test_a_damaged_list(self):
        anchor = ".text 0-0 = _text\n"
        for content, message in (
            (anchor + ".text 10 ext4", ":2: expected SECTION"),
            (anchor + ".text 20-10 ext4", ":2: expected SECTION"),
            (anchor + ".text 10-20", ":2: expected SECTION"),
            (anchor + ".data 10-20 ext4", ":2: no earlier line says where .data lies"),
            (anchor + ".text 0-ffffffffff ext4", ":2: the range lies outside"),
            (anchor + ".text 0-20 a\n.text 10-30 b", ": the ranges of a and b overlap"),
            (".text 0-0 = _other", ":1: the kernel has no symbol '_other'"),
        ):
            self.write("list", content)
            self.fails("list" + message, *KERNEL, "--builtin-ranges=list", "vmlinux")
        self.fails("absent: No such file", *KERNEL, "--builtin-ranges=absent", "vmlinux")
        self.assertFalse((self.dir / "out").exists())


class Compressed(Kernel):
    PACKERS = {"xz": ["xz", "--check=crc32"], "zst": ["zstd", "-q", "--rm"], "gz": ["gzip"]}

    def pack(self, suffix):
        """The module is larger than one step of unpacking."""
        source = f"struct task *{suffix}_owner; char filler[3 << 20] = {{1}};"
        path = self.module(f"packed/mod-{suffix}.ko", source)
        self.write(f"plain/mod_{suffix}.ko", self.read(path))
        self.call(*self.PACKERS[suffix], path)
        return f"{path}.{suffix}"

    def test_they_give_the_same_archive_as_plain_ones(self):
        for suffix in self.PACKERS:
            self.pack(suffix)
        self.quietly(*KERNEL, "vmlinux", "plain")
        expected = self.read("out")
        self.quietly(*KERNEL, "vmlinux", "packed")
        self.assertEqual(self.read("out"), expected)
        owner = self.sound("out").dicts["mod_zst"].variable("zst_owner")
        self.assertEqual(repr(owner), "* struct task")

    def test_damaged_ones(self):
        for suffix in self.PACKERS:
            path = self.pack(suffix)
            whole = self.read(path)
            middle = len(whole) // 2
            flipped = whole[:middle] + bytes([whole[middle] ^ 0xFF]) + whole[middle + 1 :]
            for content in (whole[:middle], whole[:-1], flipped):
                self.write(path, content)
                self.fails(f"{path}: its .* data is damaged", *KERNEL, "vmlinux", path)
        self.assertFalse((self.dir / "out").exists())


SOUGHT = """struct mutex { long owner; }; typedef struct { int count; } arch_rwlock_t;
    typedef struct { arch_rwlock_t raw; } rwlock_t; struct mm_struct { long brk; };
    struct pt_regs { long ip; }; struct stats { long ticks[3]; };
    struct task_struct { struct mm_struct *mm; struct stats stats; } init_task;
    struct mutex guard; rwlock_t lock; struct pt_regs regs; void _start(void) {}"""


class ForDTrace(Kernel):
    def test_the_types_that_it_seeks_are_in_the_parent(self):
        self.call("ld", "-o", "vmlinux", self.compile("core", SOUGHT))
        rival = "struct mutex {{ char c; }} {0}; struct stats {{ char c; }} {0}_stats, *{0}_more;"
        rivals = [self.module(f"{name}.ko", rival.format(name)) for name in "abc"]
        sizes = {"struct task_struct": 32, "struct mm_struct": 8, "struct pt_regs": 8}
        sizes.update({"struct mutex": 8, "rwlock_t": 4, "arch_rwlock_t": 4})
        for modules in ([], rivals):
            self.quietly(*KERNEL, "vmlinux", *modules)
            found = self.sound("out")
            parent = found.dicts["shared_ctf"]
            self.assertEqual({name: getattr(parent.type(name), "size", 0) for name in sizes}, sizes)
        self.assertEqual(found.dicts["a"].type("struct mutex").size, 1)
        self.assertEqual(found.dicts["b"].variable("b_stats").size, 1)

    def test_the_archive_is_an_elf_file_unless_raw(self):
        for target in ("x86_64", "s390x", "i386", "powerpc"):
            self.compile("core", SOUGHT, f"--target={target}-linux-gnu", cc="clang")
            self.quietly(*KERNEL, "--raw", "core.o")
            bare = self.read("out")
            for _ in range(2):
                self.quietly(*KERNEL, "core.o")
            self.assertEqual(self.section("out"), bare)
            self.assertEqual(self.read("out")[:20], self.read("core.o")[:20])
            self.assertEqual(self.elf("out").sections[".ctf"].offset % 8, 0)
            self.assertIn("init_task", self.sound("out").dicts["vmlinux"].variables)
            dump = self.quietly("objdump", "--ctf", "--ctf-parent=shared_ctf", "out")
            self.assertIn("struct task_struct", dump)

    def test_no_other_elf_file_is_replaced(self):
        before = self.read("core.o")
        self.fails("core.o: is an ELF file", "ctfconvert", "--kernel", "-o", "core.o", "vmlinux")
        self.assertEqual(self.read("core.o"), before)
