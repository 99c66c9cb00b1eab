"""ctfdiff --abi on folders, and for one user of a library."""

from support.gate import GateCase, side

MOVED = "struct moved { <int a, b|int b, a>; }; void f(struct moved *p) {}"
EXPORT = 'static int __ksymtab_{0} __attribute__((used, section("__ksymtab")));'


class Packages(GateCase):
    def install(self, root, name, source, *flags, minor=0):
        """As a distribution does: stripped, with a link, and with a debug file in the tree."""
        soname = f"lib{name}.so.1"
        path = f"{root}/usr/lib/{soname}.{minor}"
        debug = self.write(f"{root}/usr/lib/debug/usr/lib/{soname}.{minor}.debug", "")
        self.library("built", source, f"-Wl,-soname,{soname},--no-as-needed", *flags)
        self.call("objcopy", "--only-keep-debug", "built", debug)
        self.call("objcopy", "-g", f"--add-gnu-debuglink={debug}", "built", path)
        (self.dir / path).with_name(soname).symlink_to(f"{soname}.{minor}")
        return path

    def test_libraries_pair_by_soname(self):
        for index, root in enumerate(("old", "new")):
            self.install(root, "a", side(MOVED, index), minor=index)
            self.install(root, "b", "int g(void) { return 0; }", minor=index)
        self.install("old", "gone", "void h(void) {}")
        self.install("new", "fresh", "void h(void) {}")
        self.quietly("ctfdiff", "--abi", "--write-baseline=base", "old")
        for old in ("old", "base"):
            self.assertEqual(self.broken(old, "new"), ["libgone.so.1", "moved"])
        self.assertEqual(self.broken("--strict", "base", "old"), [])
        self.quietly("ctfdiff", "--abi", "--write-baseline=again", "base")
        self.assertEqual(self.read("again"), self.read("base"))
        self.write("accepted", "library libgone*\n")
        (found,) = self.judge("--suppress=accepted", "old", "new", status=1)["breaks"]
        self.assertEqual((found["name"], found["symbols"]), ("moved", ["f"]))

    def test_an_export_may_move_to_a_library_that_is_needed(self):
        stays = "void stays(void) {}"
        self.install("old", "a", stays + "int f(int n) { return n; }")
        for root, source, is_needed, broken in (
            ("same", "int f(int n) { return n; }", True, []),
            ("changed", "int f(double n) { return n; }", True, ["f"]),
            ("apart", "int f(int n) { return n; }", False, ["f"]),
        ):
            core = self.install(root, "core", source)
            self.install(root, "a", stays, *[core] * is_needed)
            self.assertEqual(self.broken("old", root), broken, root)

    def test_a_library_without_types_is_not_judged(self):
        self.install("old", "a", "void f(void) {}")
        self.install("old", "b", "void g(void) {}", "-g0")
        self.assertEqual(self.unjudged("old", "old"), ["g"])
        self.write("empty/README", "")
        self.fails("empty: holds no shared library", "ctfdiff", "--abi", "empty", "old", status=3)

    def test_modules(self):
        moves = "int moves(void) { return 0; }" + EXPORT.format("moves")
        for index, root in enumerate(("old", "new")):
            for name, source in (
                ("one", side(MOVED, index) + EXPORT.format("f") + moves * (1 - index)),
                ("two", moves * index),
            ):
                info = f'__attribute__((used, section(".modinfo"))) char i[] = "name={name}";'
                self.write(f"{root}/{name}.ko", self.read(self.compile(name, source + info)))
        self.call("xz", "new/one.ko")
        report = self.judge("old", "new", status=1)
        self.assertEqual([each["name"] for each in report["breaks"]], ["moved"])
        self.assertIn(["moved to two"], [each["changes"] for each in report["compatible_changes"]])

    def test_used_by(self):
        self.pair(MOVED + "int g(void) { return 0; } <void h(void) {}|>")
        for name in "fgh":
            self.library(
                name + ".so", f"void {name}(int); void use(void) {{ {name}(0); }}", "./old"
            )
        self.assertEqual(self.broken("--used-by=g.so", "old", "new"), [])
        self.assertEqual(self.broken("--used-by=f.so", "old", "new"), ["moved"])
        self.assertEqual(self.broken("--used-by=g.so", "--used-by=h.so", "old", "new"), ["h"])

    def test_each_copy_of_a_library_has_its_own_successor(self):
        self.pair(MOVED, "-Wl,--build-id")
        for path, source in {"o/a": "old", "o/b": "old", "n/a": "old", "n/b": "new"}.items():
            self.write(f"{path}/plugin.so", self.read(source))
        self.assertEqual(self.broken("o", "n"), ["moved"])
        (self.dir / "n/b/plugin.so").unlink()
        self.assertEqual(self.broken("o", "n"), ["plugin.so"])
