"""libctfkit keeps the interface in libctfkit.abi. CTFKIT_NEW_BASELINE=1 writes that anew."""

import json
import os
import re
import shlex
from pathlib import Path

from support.harness import BUILD, ROOT, Case

API = ROOT / "lib" / "api"
BASELINE = Path(__file__).resolve().with_name("libctfkit.abi")


class OwnInterface(Case):
    def build_with_dwarf(self):
        """A release has no DWARF, and the files behind the header are all that an ABI needs."""
        commands = json.loads((BUILD / "compile_commands.json").read_text())
        own = [each for each in commands if (BUILD / each["file"]).resolve().parent == API]
        flags = [word for word in shlex.split(own[0]["command"]) if word.startswith("-D")]
        soname = (BUILD / "lib/api/libctfkit.so").readlink().name
        flags += ["-g", "-shared", "-fPIC", f"-I{ROOT}", f"-Wl,-soname,{soname}"]
        flags += [f"-Wl,--version-script={API / 'ctfkit.map'}", "-o", "libctfkit.so"]
        self.call("gcc", *flags, *sorted({BUILD / each["file"] for each in own}))

    def exports(self, file):
        lines = self.call("nm", "-D", "--defined-only", file).stdout.splitlines()
        return sorted(line.split()[-1] for line in lines if " ctfkit_" in line)

    def test_no_break_since_the_baseline(self):
        self.build_with_dwarf()
        self.assertEqual(self.exports("libctfkit.so"), self.exports(BUILD / "lib/api/libctfkit.so"))
        gate = ("ctfdiff", "--abi", f"--headers={API / 'include'}")
        if os.environ.get("CTFKIT_NEW_BASELINE"):
            self.quietly(*gate, f"--write-baseline={BASELINE}", "libctfkit.so")
        # The baseline is x86-64's, whose layouts the other 64-bit machines share.
        self.write("accepted", "library machine\n")
        self.call(*gate, "--strict", "--suppress=accepted", BASELINE, "libctfkit.so")

    def test_a_released_version_node_gains_no_function(self):
        released = set(re.findall(r"^function (\S+@@\S+)", BASELINE.read_text(), re.M))
        nodes = {each.partition("@@")[2] for each in released}
        exported = self.exports(BUILD / "lib/api/libctfkit.so")
        self.assertEqual({each for each in exported if each.partition("@@")[2] in nodes}, released)
