"""The output depends on the input alone. Under ThreadSanitizer, this also finds races."""

from support import harness
from support.declarations import Declarations

UNITS = 12


class Threads(harness.Case):
    def setUp(self):
        super().setUp()
        self.objects = []
        for number in range(UNITS):
            source = Declarations(number % 3, 150).source.replace("*v", f"*u{number}_")
            source += "#include <stdio.h>\nenum { FAR = 1L << 40 };"
            source += f"static char s[{number % 2 + 1}];"
            flags = ["-fno-eliminate-unused-debug-types", "-fPIC"]
            flags += [["-gsplit-dwarf"], ["-fdebug-types-section"], [], []][number % 4]
            self.objects.append(self.compile(f"u{number}", source, *flags))
        self.call("gcc", "-shared", "-o", "lib.so", *self.objects)

    def assert_constant(self, program, *arguments):
        results = set()
        for threads in ("-j1", "-j2", "-j7"):
            warnings = self.call(program, threads, "--raw", "-v", "-o", "out", *arguments).stderr
            results.add((self.read("out"), warnings))
        self.assertEqual(len(results), 1)

    def test_converting_and_merging(self):
        self.call("ctfconvert", "-j7", *self.objects)
        for option in ("--format=gnu", "--format=freebsd", "--share=duplicated"):
            self.assert_constant("ctfconvert", option, "lib.so")
            self.assert_constant("ctfmerge", option, *self.objects)
        self.assert_constant("ctfmerge", self.write("archive", self.read("out")))
        self.assert_constant("ctfconvert", "--dwarf-reader=libdwarf", "lib.so")

    def test_a_kernel(self):
        for name in self.objects:
            self.write(f"modules/{name}.ko", self.read(name))
        self.assert_constant("ctfconvert", "--kernel", "lib.so", "modules")

    def test_the_earliest_error_is_reported(self):
        self.call("rm", "u4.dwo", "u8.dwo")
        for threads in ("-j1", "-j7"):
            self.fails("u4.dwo", "ctfconvert", threads, "lib.so")

    def test_the_surroundings_do_not_show(self):
        self.call("ctfconvert", "-o", "out", "lib.so")
        self.write("elsewhere/renamed", self.read("lib.so"))
        surroundings = {"LC_ALL": "C.UTF-8", "TZ": "Asia/Tokyo", "MALLOC_PERTURB_": "85"}
        self.call("env", "-C", "elsewhere", "ctfconvert", "renamed", env=surroundings)
        self.assertTrue(self.read("out") == self.read("elsewhere/renamed"))
