"""A unit's name tells nothing of the folder that it was built in, and its path still finds it."""

from support import builds

SOURCES = ("src/main.c", "net/util.c", "disk/util.c", "log/write.c")


class UnitNames(builds.Builds):
    def build(self, folder, spell, *flags, root="customer"):
        """Each unit has its own `struct item`, and the first two share one that wins."""
        (self.dir / root / folder).mkdir(parents=True, exist_ok=True)
        self.compile("usual", "struct item { char c[9]; } *p, a[2], b[3];")
        self.files = []
        for number, name in enumerate(SOURCES, 1):
            path = self.write(f"{root}/{name}", f"struct item {{ char c[{number}]; }} v{number};")
            self.files.append(f"u{number}.o")
            command = [
                "gcc",
                "-g",
                *flags,
                "-c",
                spell(path, name),
                "-o",
                self.dir / self.files[-1],
            ]
            self.call("env", "-C", f"{root}/{folder}", *command)
        return self.link(*self.files, "usual.o")

    def test_wherever_the_compiler_ran(self):
        apart = ["disk/util.c", "main.c", "net/util.c", "write.c"]
        for folder, spell, expected in (
            (".", lambda path, name: f"./{name}", sorted(SOURCES)),
            (".", lambda path, name: path, sorted(SOURCES)),
            ("build", lambda path, name: path, apart),
            ("build", lambda path, name: f"../{name}", apart),
        ):
            made = []
            for root in ("customer", "elsewhere"):
                self.build(folder, spell, root=root)
                self.assertEqual(list(self.convert("prog", "--raw").children), expected)
                made.append(self.read("out"))
            self.assertEqual(*made)
        self.build(".", lambda path, name: name, f"-fdebug-prefix-map={self.dir}=.")
        self.assertEqual(list(self.convert("prog").children), sorted(SOURCES))
        self.build("build", lambda path, name: f"../{name}", root="elsewhere")
        found = self.convert("prog", "--full-unit-names")
        self.assertIn(f"{self.dir}/elsewhere/build/../log/write.c", found.children)

    def test_by_every_route(self):
        for flags in ([], ["-gctf"]):
            self.build("build", lambda path, name: path, *flags)
            self.quietly("ctfconvert", "usual.o", *([] if flags else self.files))
            self.quietly("ctfmerge", "--raw", "--no-compress", "-o", "out", *self.files, "usual.o")
            self.quietly(
                "ctfmerge", "--raw", "--no-compress", "-o", "again", self.dir / "out", "u1.o"
            )
            self.quietly("ctfdiff", "--abi", "--write-baseline=baseline", "prog")
            for file in ("out", "again", "baseline"):
                self.assertNotRegex(self.read(file), b"customer|" + self.dir.name.encode())

    def test_a_member_is_found_by_a_path_or_its_end(self):
        self.convert(self.build("build", lambda path, name: path))
        for query, symbol in (
            ("disk/util.c", 3),
            (self.dir / "customer/net/util.c", 2),
            ("log/write.c", 4),
        ):
            self.assertIn(f" v{symbol}", self.quietly("ctfdump", f"--member={query}", "-c", "out"))
        self.fails("no single archive member", "ctfdump", "--member=util.c", "out")

    def test_a_map_takes_full_paths(self):
        self.build("build", lambda path, name: path)
        lines = [f"{self.dir}/customer/{name} group{n}" for n, name in enumerate(SOURCES, 1)]
        self.write("map", "\n".join(lines))
        command = ["ctfmerge", "--raw", "--cu-map=map", "-o", "out", *self.files, "usual.o"]
        self.quietly("ctfconvert", *self.files, "usual.o")
        self.quietly(*command)
        groups = {name: list(each.variables) for name, each in self.open("out").children.items()}
        self.assertEqual(groups, {f"group{n}": [f"v{n}"] for n in range(1, 5)})
        self.call("strip", "-g", "u1.o")
        self.quietly(*command)
        self.assertEqual(list(self.open("out").children), list(groups))
        self.call("strip", "-g", "u2.o")
        self.fails("several lines end in 'util.c'.*--full-unit-names", *command)
