"""Small projects that know nothing of CTF, each with another linker."""

from test_launcher import MAIN, unit

from support import harness

SOURCES = "used.c unused.c"


class BuildSystems(harness.Case):
    def build(self, files, script, linker):
        for name, text in {"m.c": MAIN, "used.c": unit("used"), "unused.c": unit("unused")}.items():
            self.write(name, text)
        for name, text in files.items():
            self.write(name, text)
        result = self.call("sh", "-ec", script, env={"LDFLAGS": f"-fuse-ld={linker}", "CC": "gcc"})
        self.assertNotIn("ctfcc:", result.stdout + result.stderr)

    def check(self, program):
        self.call(self.dir / program)
        found = self.sound(program).parent
        self.assertEqual({t.name for t in found.types if t.kind == "struct"}, {"m", "used"})
        self.assert_symbols(found, m="struct m")

    def test_make(self):
        rules = "LDLIBS = -L. -lx\nm: m.o | libx.a\nlibx.a: libx.a(used.o unused.o)\n"
        self.build({"Makefile": rules}, "make CC='ctfcc gcc'", "gold")
        self.check("m")

    def test_cmake(self):
        project = f"""cmake_minimum_required(VERSION 3.21)
            project(p C)
            add_library(x STATIC {SOURCES})
            add_executable(m m.c)
            target_link_libraries(m x)"""
        launchers = "-DCMAKE_C_COMPILER_LAUNCHER=ctfcc -DCMAKE_C_LINKER_LAUNCHER=ctfcc"
        script = f"cmake -GNinja {launchers} -B out; ninja -C out"
        self.build({"CMakeLists.txt": project}, script, "mold")
        self.check("out/m")

    def test_meson(self):
        project = f"""project('p', 'c')
            executable('m', 'm.c', link_with: static_library('x', '{SOURCES}'.split()))"""
        self.build({"meson.build": project}, "CC='ctfcc gcc' meson setup out; ninja -C out", "lld")
        self.check("out/m")

    def test_autoconf(self):
        files = {
            "configure.ac": "AC_INIT([p], [1])\nAC_PROG_CC\nAC_CHECK_FUNCS([puts absent])\n"
            "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
            "Makefile.in": "CC = @CC@\nCFLAGS = @CFLAGS@ @DEFS@\n"
            "m: m.o libx.a\nlibx.a: libx.a(used.o unused.o)\n",
        }
        self.build(files, "autoconf; ./configure CC='ctfcc gcc'; make", "bfd")
        self.check("m")
        self.assertRegex(self.read("Makefile").decode(), r"CFLAGS = -g -O2 .*-DHAVE_PUTS=1\n")
