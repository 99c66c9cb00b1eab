"""ctf2dwarf --symbols: a kernel's bare types, with addresses from text."""

from support.debuggers import DebuggerCase

KERNEL = """
struct pt_regs { long orig_ax; } regs;
struct task { int pid; char name[8]; } init_task = {1, "swapper"};
static short level = 3;
int schedule(struct task *task) { return level; }
void halt(void) {}
"""


class SymbolLists(DebuggerCase):
    def setUp(self):
        super().setUp()
        kernel = self.compile("kernel", KERNEL)
        self.call("ld", "-e0", "--build-id", "-Ttext=0xffffffff81000000", "-o", "vmlinux", kernel)
        self.call("ld", "-r", "-o", "disk.ko", self.compile("disk", "static double level = 1;"))
        self.quietly("ctfconvert", "--kernel", "-o", "archive", "vmlinux", "disk.ko")
        self.call("strip", "-o", "stripped", "vmlinux")
        self.map = self.quietly("nm", "-n", "vmlinux")
        self.write("map", self.map)

    def test_an_archive_and_raw_btf(self):
        self.quietly("ctfconvert", "--format=btf", "--raw", "-o", "btf", "vmlinux")
        build_id = self.quietly("readelf", "-n", "vmlinux").split()[-1]
        asked = ["init_task", "level", "(long)&regs"]
        for words in (["archive"], ["btf", f"--build-id={build_id}"]):
            self.quietly("ctf2dwarf", "--symbols=map", "--debug-dir=debug", *words)
            self.verify(f"debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
            self.assertEqual(self.values(asked, "stripped"), self.values(asked, "vmlinux"))
            self.assertIn("int (struct task *)", self.gdb(["ptype schedule"], "stripped"))
        self.fails("btf: has types, but no addresses", "ctf2dwarf", "-o", "out", "btf")
        other = ("ctf2dwarf", "--symbols=map", "--build-id=abcd", "-o", "out", "archive")
        self.fails("archive: is of another build", *other)

    def test_the_machine_of_raw_types(self):
        source = KERNEL.replace("orig_ax", "orig_gpr3").replace("pid", "uregs")
        self.compile("other", source, "--target=powerpc-linux-gnu", cc="clang")
        self.quietly("ctfconvert", "--format=btf", "--raw", "-o", "btf", "other.o")
        self.fails("map: has 64-bit addresses", "ctf2dwarf", "--symbols=map", "-o", "out", "btf")
        self.write("map", self.map.replace("ffffffff8", "8"))
        self.quietly("ctf2dwarf", "--symbols=map", "-o", "out", "btf")
        self.verify("out")
        self.assertRegex(self.quietly("readelf", "-h", "out"), r"(?s)ELF32.*big endian.*PowerPC")

    def test_kallsyms_has_modules_and_a_slide_and_is_kept_private(self):
        listed = self.map.replace("ffffffff81", "ffffffff91") + "ffffffffd0000000 d level\t[disk]\n"
        self.write("kallsyms", listed)
        command = "cat kallsyms | ctf2dwarf --symbols=/dev/stdin --slide=0x10000000 -o out archive"
        self.quietly("sh", "-c", command)
        self.assertEqual((self.dir / "out").stat().st_mode & 0o077, 0)
        self.assertEqual(self.values(["&halt"], "out"), self.values(["&halt"], "vmlinux"))
        dump = self.quietly("llvm-dwarfdump", "--name=level", "out")
        self.assertRegex(dump, r'(?s)"short int".*0xffffffff81.*"double".*0xffffffffc0000000')

    def test_as_people_save_it(self):
        self.quietly("ctf2dwarf", "--symbols=map", "-o", "expected", "archive")
        lines = ["# mine", "   U printk", *reversed(self.map.splitlines()), ""]
        for encoding in ("utf-8-sig", "utf-16"):
            self.write("saved", "\r\n".join(lines).encode(encoding))
            self.quietly("ctf2dwarf", "--symbols=saved", "-o", "out", "archive")
            self.assertEqual(self.read("out"), self.read("expected"))

    def test_a_list_that_is_damaged_or_anothers(self):
        hidden = "".join(f"{0:016}{line[16:]}\n" for line in self.map.splitlines())
        for text, message in {
            "": ": lists no symbols",
            hidden: ": all its addresses are 0",
            self.map.replace(" halt", " stop"): ": .* another build: it lacks 1 of the 2 .*'halt'",
            "\n0xg T name\n": ":2: expected an address",
            self.map + "ffffffff8100": r":\d+: expected an address",
            "ffffffffffffffff B The real System.map is in the package\n": ":1: .* only a stub",
        }.items():
            self.write("bad", text)
            self.fails(f"bad{message}", "ctf2dwarf", "--symbols=bad", "-o", "out", "archive")
        self.assertFalse((self.dir / "out").exists())
        self.fails("map: is an input", "ctf2dwarf", "--symbols=map", "-o", "map", "archive")
