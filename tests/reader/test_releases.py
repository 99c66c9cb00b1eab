"""What each earlier release wrote still opens whole. tests/releases/make.sh made the files."""

import json

from support import harness

RELEASES = harness.ROOT / "tests" / "releases"
SINCE_FIRST = {"gnu.so", "freebsd.so", "illumos.so", "gnu.ctf", "kernel.ctfa"}
FILES = {"7b14498": SINCE_FIRST, "bd14d16": SINCE_FIRST | {"netbsd.so", "btf.so"}}


def is_within(old, new):
    """A later schema 1 may have more keys."""
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


class Releases(harness.Case):
    def setUp(self):
        super().setUp()
        sources = RELEASES / "a.c", RELEASES / "b.c"
        self.call("gcc", "-g", "-shared", "-fPIC", "-nostdlib", "-o", "lib.so", *sources)

    def test_each_file_has_what_its_source_has(self):
        self.quietly("ctfconvert", "lib.so")
        for release, names in FILES.items():
            for file in (RELEASES / release / name for name in names):
                with self.subTest(file=file):
                    self.quietly("ctfdump", "--check", file)
                    self.quietly("ctfdiff", file, "lib.so")
                    self.quietly("ctfmerge", "--format=gnu", "--raw", "-o", "merged", file)
                    self.assertIn(
                        "long int traced", self.quietly("ctfdump", "--symbol=snapshot", "merged")
                    )

    def test_a_member_is_found_by_its_path_or_its_end(self):
        for release in FILES:
            file = RELEASES / release / "gnu.so"
            (name,) = self.open(file).children
            for query in (name, name.split("/")[-1]):
                self.assertIn("config", self.quietly("ctfdump", f"--member={query}", "-t", file))

    def test_the_json_has_all_that_it_had(self):
        for release in FILES:
            self.write("gnu.so", (RELEASES / release / "gnu.so").read_bytes())
            old = json.loads((RELEASES / release / "gnu.json").read_text())
            self.assertTrue(is_within(old, json.loads(self.quietly("ctfdump", "--json", "gnu.so"))))

    def test_split_btf_and_the_baseline(self):
        folder = RELEASES / "bd14d16"
        for words in (["-p", folder / "base.btf", folder / "split.btf"], [folder / "distilled.o"]):
            self.assertIn("long int traced", self.quietly("ctfdump", "--symbol=snapshot", *words))
        self.quietly("ctfdiff", "--abi", folder / "lib.abi", "lib.so")
        self.call("gcc", "-g", "-shared", "-fPIC", "-o", "less.so", RELEASES / "b.c")
        self.assertIn(
            "visit", self.call("ctfdiff", "--abi", folder / "lib.abi", "less.so", status=1).stdout
        )
