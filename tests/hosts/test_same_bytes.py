"""A build for another host, in the folder CTFKIT_FOREIGN, writes the same bytes as this one."""

import os
from pathlib import Path

from support import harness

FOREIGN = Path(os.environ["CTFKIT_FOREIGN"])
FORMATS = ("gnu", "freebsd", "netbsd", "illumos", "btf")
# Each word size and byte order.
TARGETS = ("x86_64", "i386", "powerpc64", "powerpc")
CASES = ("bitfield-dwarf5", "enum-wide-values", "anonymous-members", "wide-and-complex-scalars")
# Ties between namesakes are settled by hashes, and offsets here outgrow 32 bits.
RIVAL = """struct rival{0} {{ {1} first; struct rival{0} *next; }} {1}_{0};
    struct huge{0} {{ char before[(1 << 29) + {0}]; {1} after; }} *{1}_huge{0};
"""


class SameBytes(harness.Case):
    def same(self, program, *arguments, output=None, start=None):
        """Runs both builds, each on a fresh copy of `start`, and leaves the output."""
        results = []
        for folder in (FOREIGN, harness.BUILD):
            if start:
                self.write(output, self.read(start))
            elif output:
                (self.dir / output).unlink(missing_ok=True)
            result = self.call(folder / program, *arguments)
            results.append((result.stdout, result.stderr, output and self.read(output)))
        self.assertTrue(results[0] == results[1], f"the hosts disagree: {program} {arguments}")

    def link(self, target):
        """Returns the objects of `all.o`."""
        sources = [path.read_text() for path in sorted(harness.CASES.glob("sun-sample/?.c"))]
        sources += [(harness.CASES / case / "main.c").read_text() for case in CASES]
        sources += ["".join(RIVAL.format(n, of) for n in range(40)) for of in ("int", "char")]
        flags = [
            f"--target={target}-linux-gnu",
            "-O1",
            "-fforce-enable-int128",
            f"-I{harness.CASES}/sun-sample",
        ]
        objects = [
            self.compile(f"u{n}", source, *flags, f"-Dmain=main{n}", cc="clang")
            for n, source in enumerate(sources)
        ]
        self.call("ld.lld", "-r", "--allow-multiple-definition", "-o", "all.o", *objects)
        return objects

    def test_converting_merging_and_reading(self):
        for target in TARGETS:
            objects = self.link(target)
            self.call("ctfconvert", *objects)
            for name in FORMATS:
                option = f"--format={name}"
                self.same("ctfconvert", option, "-o", "out", "all.o", output="out")
                self.same("ctfdump", "--json", "out")
                self.same("ctfmerge", "--format=gnu", "--raw", "-o", "raw", "out", output="raw")
                self.same("ctfmerge", option, "-o", "out", *objects, output="out", start="all.o")

    def test_a_child_and_its_parent(self):
        objects = self.link("x86_64")
        self.call("ctfconvert", *objects)
        for name in FORMATS:
            merge = ["ctfmerge", f"--format={name}"]
            self.same(*merge, "-o", "base", *objects[:2], output="base", start="all.o")
            self.same(*merge, "-d", "base", "-o", "out", *objects, output="out", start="all.o")

    def test_a_program_with_several_blocks_to_compress(self):
        source = "".join(
            f"struct s{n} {{ long a{n}, b; char *c[{n}]; }} v{n};" for n in range(6000)
        )
        self.call("gcc", "-o", "prog", self.compile("a", source + "int main(void) {}"))
        for name in FORMATS:
            self.same("ctfconvert", f"--format={name}", "-j2", "-o", "out", "prog", output="out")
        self.same("btfconvert", "-J", "out", output="out", start="prog")
        self.same("ctfdump", "-c", "out")
