"""libctfkit as a program outside the checkout meets it, and with its allocations failing."""

import json
import shlex

from test_library import SOURCE, STARVED, Library

from support import harness

EXAMPLES = harness.ROOT / "docs/example/library"
PRINTED = '{.name = "example", .ports = {80, 443}, .totals = {.served = 13}}\n'

NEIGHBOURS = """
    #include <bpf/btf.h>
    #include <ctf-api.h>
    #include <ctfkit.h>
    #include <stdio.h>

    /* ctfkit has functions of these names too. */
    int sort, spell, elf_parse, file_open, btf_decode, ctf_decode;

    int main(int argc, char **argv)
    {
        int error;
        const ctfkit_dict *dict;
        ctfkit_file *file;
        ctf_dict_t *ctf = ctf_dict_open(ctf_open(argv[1], NULL, &error), NULL, &error);
        struct btf *btf = btf__parse(argv[2], NULL);

        if (ctfkit_open(NULL, argv[1], NULL, &file) || ctfkit_dict_named(file, NULL, &dict))
            return 1;
        printf("%d %d %d\\n", (int)ctfkit_type_size(dict, ctfkit_find_type(dict, "struct node")),
               (int)ctf_type_size(ctf, ctf_lookup_by_name(ctf, "struct node")),
               (int)btf__resolve_size(btf, btf__find_by_name(btf, "node")));
    }
"""


class Installed(Library):
    def flags(self, *options):
        command = ["pkg-config", f"--define-variable=prefix={self.prefix}", *options, "ctfkit"]
        found = self.call(*command, env={"PKG_CONFIG_PATH": self.lib / "pkgconfig"})
        return shlex.split(found.stdout)

    def test_programs_build_with_pkg_config(self):
        self.call("meson", "install", "--no-rebuild", "-C", harness.BUILD, "--destdir", self.dir)
        self.lib = next(self.dir.rglob("libctfkit.a")).parent
        self.prefix = next(self.dir.rglob("ctfkit.h")).parents[1]
        shared = [*self.flags("--cflags", "--libs"), f"-Wl,-rpath,{self.lib}"]
        static = self.flags("--cflags", "--static", "--libs")
        static[static.index("-lctfkit")] = "-l:libctfkit.a"
        strict = ["-Wall", "-Wextra", "-pedantic", "-Werror"]

        self.quietly("ctfcc", "gcc", "-std=c99", *strict, EXAMPLES / "print_self.c", *shared)
        self.assertEqual(self.quietly("./a.out"), PRINTED)
        # These outvote the example's own `struct server`, which then lies in a child.
        others = [
            self.compile(name, f"static struct server {{ int fd; }} server, *{name} = &server;")
            for name in ("first", "second")
        ]
        self.quietly("ctfcc", "gcc", "-o", "outvoted", EXAMPLES / "print_self.c", *others, *shared)
        self.assertIn("/* in ", self.quietly("ctfdump", "--symbol=server", "outvoted"))
        self.assertEqual(self.quietly("./outvoted"), PRINTED)

        self.quietly("g++", *strict, "-o", "add_types", EXAMPLES / "add_types.c", *shared)
        self.call("gcc", "-shared", "-o", "gnu", self.compile("x", SOURCE, "-fPIC"))
        self.quietly("./add_types", "gnu", "x.o")
        self.assert_symbols(self.sound("gnu").parent, root="struct node")

        self.make("btf", "btf")
        for flags in (shared, static):
            self.call("gcc", self.write("all.c", NEIGHBOURS), *flags, "-lctf", "-lbpf")
            self.assertEqual(self.quietly("./a.out", "gnu", "btf"), "72 72 72\n")
        self.assertNotIn(b"libctfkit.so", self.read("a.out"))

    def test_the_names_exported_are_those_of_the_header(self):
        header = self.quietly("cpp", "-P", harness.ROOT / "lib/api/include/ctfkit.h")
        declared = {word.split("(")[0].lstrip("*") for word in header.split() if "(" in word}
        declared = {name for name in declared if name.startswith("ctfkit_")}
        for option, name in (("-D", "libctfkit.so"), ("-g", "libctfkit.a")):
            listing = self.quietly("nm", option, "--defined-only", harness.BUILD / "lib/api" / name)
            rows = [line.split() for line in listing.splitlines()]
            names = {row[2].split("@")[0] for row in rows if len(row) == 3 and row[1] != "A"}
            self.assertEqual(names, declared)

    def test_it_has_no_way_to_print(self):
        library = harness.BUILD / "lib/api/libctfkit.so"
        listing = self.quietly("nm", "-D", "--undefined-only", library)
        self.assertIn("malloc", listing)
        self.assertNotRegex(listing, r" (stdout|stderr|_*v?printf\w*|puts|perror|exit)@")


class Starved(Library):
    def starve(self, *words):
        self.assertGreater(json.loads(self.quietly(STARVED, *words)), 30)

    def test_reading_gives_an_error_and_loses_nothing(self):
        self.starve(self.dir / self.archive())
        for dialect in ("illumos", "btf"):
            self.starve(*(self.dir / path for path in self.child(dialect)))

    def test_converting_and_merging_give_an_error_and_lose_nothing(self):
        self.call("objcopy", "--compress-debug-sections", self.archive(), "packed")
        self.starve("convert", self.dir / "packed", "out")
        self.starve("merge", self.dir / "both", "out")
        self.assertEqual(list(self.dir.glob(".ctfkit-*")), [])
