"""ctfconvert FOLDER, and ctfdump --coverage."""

import json
import os

from support.harness import Case

ASSEMBLER = '__asm__(".text; .globl bare; .type bare, @function; bare: ret");'


class Folders(Case):
    def build(self, path, source, *flags):
        self.write("x.c", source + "\n")
        self.write(path, "")
        self.call("gcc", "-fPIC", "-Wl,--build-id", *flags, "-o", path, "x.c")

    def coverage(self, *words, status=0):
        rows = json.loads(
            self.call("ctfdump", "--coverage", "--json", *words, status=status).stdout
        )
        return {
            row["path"]: (row["exported"], row["typed"], row["bytes"] > 0) for row in rows["files"]
        }

    def test_a_package(self):
        self.build("p/bin/tool", "int main(void) { return 0; }", "-g")
        os.link(self.dir / "p/bin/tool", self.dir / "p/bin/same")
        self.build("p/lib/liba.so.1", "int a(void) { return 0; }" + ASSEMBLER, "-g", "-shared")
        self.build("p/lib/.hidden/split.so", "int b;", "-g", "-shared")
        self.call("objcopy", "--only-keep-debug", "p/lib/.hidden/split.so", "p/elsewhere")
        self.call("strip", "p/lib/.hidden/split.so")
        self.call("ar", "rc", "p/lib/libc.a", self.compile("c", "int c;"))
        self.write("p/lib/m.ko", self.read("c.o"))
        self.write("p/lib/crt1.o", self.read("c.o"))
        self.write("p/README", "text")
        self.build("outside.so", "int d;", "-g", "-shared")
        (self.dir / "p/lib/link.so").symlink_to("../../outside.so")
        others = ["p/elsewhere", "p/lib/crt1.o", "p/README", "outside.so"]
        before = [self.read(each) for each in others]

        self.assertEqual(self.coverage("--min=1", "p", status=1)["p/bin/tool"], (0, 0, False))
        self.assertRegex(
            self.quietly("ctfconvert", "--strict", "p/"), r"\A5 converted, .*0 failed\n\Z"
        )
        self.assertEqual([self.read(each) for each in others], before)
        self.assertTrue((self.dir / "p/bin/tool").samefile(self.dir / "p/bin/same"))
        self.assertIn("int c;", self.quietly("ctfdump", "--symbol=c", "p/lib/libc.a"))
        expected = {
            "p/bin/same": (0, 0, True),
            "p/bin/tool": (0, 0, True),
            "p/lib/.hidden/split.so": (1, 1, True),
            "p/lib/liba.so.1": (2, 1, True),
            "p/lib/m.ko": (1, 1, True),
        }
        self.assertEqual(self.coverage("--min=50%", "p"), expected)
        self.fails("liba.so.1: too few", "ctfdump", "--coverage", "--min=50.1", "p")
        self.assertRegex(
            self.quietly("ctfdump", "--coverage", "p"), r"2 +1 +50.0% +\d+  p/lib/liba"
        )

    def test_a_file_without_dwarf_is_named_and_fails_only_strict(self):
        self.build("p/done", "int main(void) { return 0; }", "-g")
        self.quietly("ctfconvert", "p/done")
        self.call("strip", "p/done")
        self.build("p/plain", "int main(void) { return 1; }")
        self.build("p/stripped", "int main(void) { return 2; }", "-s")
        self.call("ar", "rc", "p/lib.a", self.compile("c", "int c;", "-g0"))
        result = self.call("ctfconvert", "p")
        named = sorted(line.split(": ")[1] for line in result.stderr.splitlines())
        self.assertEqual(named, ["p/lib.a", "p/plain", "p/stripped"])
        self.assertIn("1 had types already, 0 without C, 3 without DWARF", result.stdout)
        self.fails("p/plain: it has no DWARF", "ctfconvert", "--strict", "p")

    def test_a_damaged_file_does_not_stop_the_others(self):
        self.build("p/good.so", "int a;", "-g", "-shared")
        self.write("p/bad.so", self.read("p/good.so")[:300])
        self.fails("p/bad.so: is truncated", "ctfconvert", "p")
        self.assertEqual(self.coverage("p", status=1), {"p/good.so": (1, 1, True)})

    def test_programs_are_not_charged_for_the_c_library(self):
        for name, *flags in (("static", "-static"), ("host", "-rdynamic", "-no-pie")):
            self.build(f"p/{name}", "int main(void) { return 0; }", "-g", *flags)
        self.call("ctfconvert", "p")
        self.assertEqual(self.coverage("p"), {"p/host": (1, 1, True), "p/static": (0, 0, True)})

    def test_misuse(self):
        self.write("p/README", "")
        self.fails("p: warning: is a directory with no program", "ctfconvert", "p", status=0)
        self.fails("p: holds no program", "ctfdump", "--coverage", "p")
        self.call("ctfconvert", "-o", "out", "p", status=2)
        for option in ("--min=101", "--min=", "--min=nan", "--min=5x", "-t"):
            self.call("ctfdump", "--coverage", option, "p", status=2)
