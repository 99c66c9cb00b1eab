"""ctfcc, against the same command without it."""

import os
import signal
import subprocess

from support import harness

LINKERS = [f"-fuse-ld={name}" for name in ("bfd", "gold", "lld", "mold")]
MAIN = "struct m { int x; } m; int used(void); int main(void) { return used() + m.x; }"
WIDE = "enum wide { BIG = 1ULL << 40 } wide; int main(void) { return 0; }"


def unit(name, function=None):
    return f"""static struct {name} {{ long {name}; }} state;
        int {function or name}(void) {{ return state.{name}++; }}"""


class Launcher(harness.Case):
    def setUp(self):
        super().setUp()
        self.write("m.c", MAIN)
        for name in ("used", "unused"):
            self.write(f"{name}.c", unit(name))
        (self.dir / "tmp").mkdir()

    def shell(self, script, launcher="ctfcc", **options):
        env = {"L": launcher, "TMPDIR": self.dir / "tmp", "CCACHE_DIR": self.dir / "cache"}
        result = self.call("sh", "-ec", script, env=env, **options)
        self.assertEqual(list((self.dir / "tmp").iterdir()), [])
        return result

    def structs(self, file):
        types = [each for found in self.sound(file).dicts.values() for each in found.types]
        return {each.name for each in types if each.kind == "struct"}

    def has_dwarf(self, file):
        return ".debug_info" in self.elf(file).sections

    def compare(self, script, structs=("m", "used"), output="prog"):
        """With `$L` for the launcher, the script does what it does without, and adds CTF."""
        with self.subTest(script):
            plain = self.shell(script, "")
            before = self.elf(output)
            (self.dir / output).unlink()
            ours = self.shell(script)
            self.assertEqual((ours.stdout, ours.stderr), (plain.stdout, plain.stderr))
            self.assertTrue(self.elf(output).loaded() == before.loaded(), "other loaded bytes")
            self.assertEqual(set(self.elf(output).sections), {*before.sections, ".ctf"})
            self.assertEqual(self.structs(output), set(structs))

    def library(self, flags="-g"):
        self.shell(f"$L gcc {flags} -c m.c used.c unused.c; ar rc libx.a unused.o used.o")


class Linking(Launcher):
    def test_only_the_members_that_each_linker_took_count(self):
        self.library("")
        self.shell("mkdir 'a (b)'; ar rcT 'a (b)/libthin.a' unused.o used.o")
        for linker in LINKERS:
            self.compare(f"$L gcc {linker} -o prog m.o -L. -lx")
            self.compare(f"$L gcc {linker} -oprog m.o '-La (b)' -lthin -s")
        self.compare(
            "$L gcc -o prog m.o -Wl,--whole-archive,libx.a,--no-whole-archive",
            ("m", "used", "unused"),
        )

    def test_members_of_one_name(self):
        for name, function in (("unused", "unused"), ("used", "used"), ("rival", "used")):
            self.write(f"{name}/x.c", unit(name, function))
            self.shell(f"$L gcc -c {name}/x.c; ar q libx.a x.o")
        self.shell("$L gcc -c m.c")
        for flags in (*LINKERS, "-s"):
            self.compare(f"$L gcc {flags} -o prog m.o libx.a")

    def test_rival_members_in_a_stripped_link(self):
        self.library("")
        self.write("rival.c", unit("rival", "used"))
        self.shell("$L gcc -c rival.c; ar rc librival.a rival.o")
        self.compare("$L gcc -s -o prog librival.a m.o libx.a")
        self.compare("$L gcc -s -o prog m.o -L. -lx librival.a")

    def test_libraries_that_a_script_or_the_environment_names(self):
        self.library("")
        self.shell("mkdir d; mv libx.a d")
        self.compare("LIBRARY_PATH=d $L clang -o prog m.o -lx")
        for script in (
            "INPUT(d/libx.a)",
            "/* INPUT(unused.o) */ GROUP ( AS_NEEDED ( -lm ), -lx )",
            'INPUT("libx.a")',
        ):
            self.write("d/libw.so", script)
            self.compare("$L gcc -o prog m.o -Ld -lw")
            self.compare("$L gcc -s -o prog m.o -Ld d/libw.so")

    def test_a_member_that_has_only_statics(self):
        start = "__attribute__((constructor)) static void start(void) { state.x++; }"
        self.write("plugin.c", "static struct plugin { int x; } state;" + start)
        self.write("d/m.c", "static struct namesake { int x; } state;" + start)
        self.shell("$L gcc -c m.c used.c plugin.c; $L gcc -c d/m.c -o d/m.o")
        self.shell("ar rc libp.a plugin.o; ar rc libn.a d/m.o")
        whole = "-Wl,--whole-archive libp.a -Wl,--no-whole-archive"
        self.compare(f"$L gcc -o prog m.o used.o {whole} libn.a", ("m", "used", "plugin"))

    def test_a_pipe_in_an_option_is_read_once(self):
        self.library("-fPIC")
        self.write("v.map", "{ global: used; local: *; };")
        self.write("n.c", "#ifndef N\n#define N 1\n#endif\nint main(void) { return N; }")
        script = "-shared -fPIC -o prog -Wl,--version-script=/dev"
        self.compare(f"cat v.map | $L gcc -MD {script}/stdin m.c used.c")
        self.compare(f"cat v.map | $L gcc {script}/fd/3 m.o used.o 3<&0")
        for command in (
            f"cat v.map | $L gcc -flto {script}/fd/3 m.c used.c 3<&0 </dev/null",
            "echo '#define N 0' | $L gcc -flto -include /dev/fd/3 -c n.c 3<&0 </dev/null;"
            "gcc n.o; ./a.out",
        ):
            self.assertIn("/dev/fd/3 is a pipe", self.shell(command).stderr)

    def test_a_macro_that_names_standard_input_leaves_it_unread(self):
        said = self.shell("echo kept | { $L gcc -DINPUT=/dev/stdin -c m.c; cat; }").stdout
        self.assertEqual(said, "kept\n")

    def test_an_output_that_is_a_source_is_the_compilers_to_refuse(self):
        for arguments in ("m.c used.c -o m.c", "m.c -o ./m.c", "-g1 -c m.c -o m.c"):
            self.assertIn("is the same as", self.shell(f"$L gcc {arguments}", status=1).stderr)
            self.assertEqual(self.read("m.c").decode(), MAIN)

    def test_a_name_that_is_only_like_a_probes(self):
        self.library("")
        self.compare("$L gcc -o ztest m.o used.o", output="ztest")
        self.shell("$L gcc -o ztest4711 m.o used.o")
        self.assertNotIn(".ctf", self.elf("ztest4711").sections)

    def test_the_build_id_is_that_of_a_plain_build(self):
        for cc, flags in (("gcc", ""), ("gcc", "-g"), ("clang", "-O2"), ("gcc", "-g1")):
            self.shell(f"{cc} {flags} -c m.c used.c; mv m.o plain-m.o; mv used.o plain-used.o")
            self.shell(f"$L {cc} {flags} -c m.c used.c")
            self.assertEqual(self.has_dwarf("m.o"), "-g" in flags)
            for linker in LINKERS:
                link = f"gcc {linker} -Wl,--build-id"
                self.shell(f"{link} -o plain plain-m.o plain-used.o; $L {link} m.o used.o")
                self.assertTrue(self.elf("a.out").loaded() == self.elf("plain").loaded(), link)
                self.assert_symbols(self.sound("a.out").parent, m="struct m")

    def test_compiling_and_linking_at_once(self):
        self.library("")
        self.write("more", "-o prog\n'm.c' -Wl,-z,now,-s")
        self.compare("$L gcc -g -o prog m.c libx.a")
        self.compare("$L gcc -MD -MF deps -o prog m.c used.c; cat deps")
        self.compare("$L clang -g @more used.c")
        self.compare("$L gcc -x c - -x none -fuse-ld=mold --output=prog -L. -lx <m.c")

    def test_one_command_compiles_each_source_once(self):
        self.write("used.c", "#include <gate>\n" + unit("used"))
        for cc in ("gcc -O2 -Wl,--build-id", "clang -Werror -pie -fPIE -lm", "gcc -g -s"):
            # A second reader of the pipe would wait for ever.
            feed = "rm -f gate; mkfifo gate; echo >gate &"
            self.compare(f"{feed} timeout 20 $L {cc} -I. m.c -o prog used.c")

    def test_one_command_reports_every_source_that_fails(self):
        self.write("a.c", "#error first")
        self.write("b.c", "#error second")
        script = "$L gcc -o prog a.c m.c b.c || echo $?"
        plain, ours = self.shell(script, ""), self.shell(script)
        self.assertEqual((ours.stdout, ours.stderr), ("1\n", plain.stderr))
        self.assertFalse((self.dir / "prog").exists())

    def test_one_command_names_its_side_files_as_ever(self):
        self.compare("rm -f *.su *.d; $L gcc -fstack-usage -MD -o prog m.c used.c; ls *.su *.d")
        # Only older releases of GCC pass these two on to the linker.
        self.compare("$L gcc -o prog m.c used.c -R . -h name 2>&1 || $L gcc -o prog m.c used.c")

    def test_what_the_linker_prints_and_writes(self):
        self.library()
        self.compare("$L gcc -o prog m.o libx.a -Wl,--trace")
        self.compare("$L gcc -o prog m.o libx.a -Wl,--print-memory-usage")
        self.compare("$L gcc -fuse-ld=mold -o prog m.o libx.a -Wl,-Map=map; grep -c used map")

    def test_partial_shared_and_static_links(self):
        self.library("-fPIC")
        self.compare("$L gcc -r -o part.o m.o libx.a; $L gcc -o prog part.o")
        self.compare("$L gcc -shared -s -o prog m.o libx.a")
        self.assertLessEqual({"m", "state"}, set(self.sound("prog").parent.symbols))
        self.compare("$L gcc -static -o prog m.o libx.a")

    def test_lto_beside_plain_objects(self):
        for cc, debug, link in (
            ("gcc", "-g", ""),
            ("gcc", "", "-fuse-ld=gold"),
            ("clang", "", "-fuse-ld=lld"),
            ("clang", "-g", "-fuse-ld=lld -s"),
        ):
            self.compare(
                f"$L {cc} {debug} -flto -frandom-seed=1 -c m.c; $L {cc} {debug} -c used.c;"
                f"$L {cc} -flto {link} -o prog m.o used.o"
            )

    def test_lto_objects_keep_no_dwarf_that_we_asked_for(self):
        self.write("x.cc", "int cxx(int x) { return x; }")
        for cc, link in (
            ("gcc", "-Wl,--build-id"),
            ("clang", "-fuse-ld=lld -g"),
            ("clang", "-fuse-ld=mold"),
        ):
            thin = "=thin" * ("mold" in link)
            self.compare(
                f"$L {cc} -O2 -flto{thin} -frandom-seed=1 -c m.c used.c unused.c;"
                f"$L {cc} -O2 -flto{thin} -frandom-seed=1 -c x.cc; rm -f libx.a;"
                f"{'gcc' if cc == 'gcc' else 'llvm'}-ar rc libx.a used.o unused.o;"
                f"$L {cc} -O2 -flto{thin} {link} -o prog m.o x.o libx.a"
            )
            self.assertNotIn(self.dir.name.encode(), self.read("libx.a") + self.read("prog"))
            self.assertIn("int used(void)", self.quietly("ctfdump", "--symbol=used", "libx.a"))

    def test_a_linker_that_is_run_directly(self):
        self.library("")
        for linker in ("ld", "ld.gold", "ld.lld", "mold"):
            self.compare(f"$L {linker} -e main -o prog m.o -L . -lx")
            self.compare(f"$L {linker} --entry=main -s -oprog m.o libx.a")

    def test_a_linker_that_is_asked_its_version(self):
        """As libtool's configure asks it."""
        asked = self.shell("$L ld -m elf_x86_64 -v")
        self.assertEqual((asked.stdout[:6], asked.stderr), ("GNU ld", ""))

    def test_a_stripped_link_that_hides_what_it_took(self):
        self.library("")
        self.compare("$L gcc -s -o prog m.o -u unused libx.a", ("m", "used", "unused"))

    def test_objects_made_without_the_launcher(self):
        self.shell("$L gcc -c m.c; gcc -g -c used.c; ar rc libx.a used.o")
        self.compare("$L gcc -o prog m.o libx.a")
        self.compare("$L gcc -s -o prog m.o libx.a")
        warning = self.shell("gcc -c used.c; $L gcc -o prog m.o used.o").stderr
        self.assertRegex(warning, "prog: warning: used.o has neither CTF nor DWARF")
        self.assertEqual(self.structs("prog"), {"m"})

    def test_cxx_in_the_link(self):
        self.write("x.cc", "struct cxx { int x; } cxx;")
        self.compare("$L gcc -c m.c used.c x.cc; $L gcc -o prog m.o used.o x.o")
        self.assertEqual(self.has_dwarf("x.o"), False)

    def test_another_target(self):
        cc = "$L clang --target=armv7-linux-gnueabi"
        self.compare(f"{cc} -c m.c used.c; {cc} -fuse-ld=lld -nostdlib -e main m.o used.o -o prog")


class Compiling(Launcher):
    def test_ways_to_name_a_source_and_ask_for_debugging(self):
        for arguments in (
            "-g -g0 -c m.c",
            "-gsplit-dwarf -g -c m.c",
            "-c -xc /dev/stdin -o m.o <m.c",
            "-I used.c -w -c -MD -MT unused.c m.c; cat m.d",
        ):
            self.compare(f"$L gcc {arguments}", ["m"], "m.o")

    def test_dwarf_that_a_wrapper_or_a_configuration_asks_for_stays(self):
        self.write("wrapper", '#!/bin/sh\nexec gcc -g "$@"\n').chmod(0o755)
        self.write("debug.cfg", "-g")
        for compiler in ("./wrapper", "clang --config ./debug.cfg"):
            self.compare(f"$L {compiler} -c m.c", ["m"], "m.o")
            self.assertTrue(self.has_dwarf("m.o"))

    def test_debug_sections_that_the_build_asks_for_without_g(self):
        for cc in ("gcc -Wa,-g", "gcc -Wa,--gdwarf-5", "gcc -Xassembler --gdwarf-4"):
            self.compare(f"$L {cc} -c m.c", ["m"], "m.o")
        for option in ("-gmodules", "-fsave-optimization-record"):
            self.compare(f"$L clang {option} -c m.c", ["m"], "m.o")
        scripts = r'asm(".pushsection .debug_gdb_scripts\n.asciz \"\1m.py\"\n.popsection");'
        self.write("m.c", MAIN + scripts)
        self.compare("$L gcc -c m.c", ["m"], "m.o")

    def test_options_under_which_clang_puts_source_lines_in_loaded_data(self):
        self.write("m.c", MAIN + "void use(char *); void f(void) { char buffer[32]; use(buffer); }")
        self.compare("$L clang -fsanitize=address -c m.c", ["m"], "m.o")

    def test_response_files_are_read_as_the_compiler_reads_them(self):
        self.write("arguments", "-c m.c -o #a\\b'c d'.o")
        self.compare("$L gcc @arguments", ["m"], "#abc d.o")

    def test_a_fat_lto_object_and_a_folder_as_a_value(self):
        for arguments in (
            "gcc -flto -ffat-lto-objects",
            "gcc -g -flto -ffat-lto-objects",
            "clang -fdebug-compilation-dir .",
        ):
            self.shell(f"$L --strict {arguments} -c m.c")
            self.assertEqual(
                (self.structs("m.o"), self.has_dwarf("m.o")), ({"m"}, "-g " in arguments)
            )

    def test_the_object_of_a_failed_second_run_is_not_left(self):
        self.write("bad.c", "static int unused;")
        self.shell("$L gcc -g1 -Wall -Werror -c bad.c", status=1)
        self.assertFalse((self.dir / "bad.o").exists())

    def test_objects_are_compressed_for_the_sake_of_libraries(self):
        self.write("m.c", "#include <stdio.h>\n#include <signal.h>\nFILE file; siginfo_t info;")
        self.shell("$L gcc -c m.c; gcc -g -c m.c -o n.o; ar rc n.a n.o; ctfconvert n.a; ar x n.a")
        self.assertEqual([self.section(name)[3] & 1 for name in ("m.o", "n.o")], [1, 1])

    def test_a_precompiled_header_stays_usable(self):
        self.write("all.h", "int used(void);")
        self.compare("$L gcc all.h; $L gcc -Winvalid-pch -include all.h -c m.c", ["m"], "m.o")

    def test_a_precompiled_header_under_clangs_lto(self):
        self.write("all.h", "#include <stdio.h>")
        cc = "$L clang -O2 -flto"
        self.compare(
            f"{cc} -x c-header all.h -o all.pch; {cc} -include-pch all.pch -c m.c used.c;"
            f"{cc} -fuse-ld=lld -o prog m.o used.o"
        )

    def test_ccache_stores_objects_only_behind_the_launcher(self):
        for launcher in ("ctfcc ccache", "ccache ctfcc") * 2:
            self.shell("rm -f *.o; $L gcc -c m.c; $L gcc -c used.c; $L gcc m.o used.o", launcher)
            self.assertEqual(self.structs("a.out"), {"m", "used"})
            self.assertFalse(self.has_dwarf("a.out"))
        self.assertIn("direct_cache_hit\t2", self.shell("ccache --print-stats").stdout)

    def test_links_stand_for_the_next_program_of_their_name(self):
        links = "PATH=$(ctfcc --print-links):$PATH"
        for before in ("", "ccache", "ctfcc ccache", "env PATH=$PATH:/usr/lib/ccache"):
            said = self.shell(f"{links}; {before} cc -c m.c used.c; {before} gcc m.o used.o").stderr
            self.assertEqual((said, self.structs("a.out")), ("", {"m", "used"}))
        (self.dir / "absent-cc").symlink_to(harness.BUILD / "ctfcc")
        self.fails("absent-cc: no other program", "./absent-cc", "m.c", status=127)

    def test_options_come_before_the_compiler_or_from_the_environment(self):
        self.shell("CTFCC_FLAGS='-l \"a b\"' $L --format freebsd gcc -g m.c used.c")
        self.assertIn("a b", self.quietly("ctfdump", "-l", "a.out"))
        self.assertIn(".SUNW_ctf", self.elf("a.out").sections)
        self.assertTrue(self.has_dwarf("a.out"))
        self.fails("no compiler", "ctfcc", "--strict", status=2)
        self.assertIn("--bogus", self.shell("CTFCC_FLAGS=--bogus $L gcc -c m.c").stderr)
        self.shell("CTFCC_FLAGS='--strict --bogus' $L gcc -c m.c", status=2)


class Transparency(Launcher):
    def test_other_invocations_are_the_compilers_own(self):
        self.write("conftest.c", WIDE)
        self.write("bad.c", "int x = ;")
        for arguments in (
            "--version",
            "-E m.c",
            "-S m.c -o -",
            "-MM m.c",
            "-c m.c -o /dev/null",
            "-c conftest.c; cksum conftest.o",
            "-c bad.c",
            "-c m.c -o",
            "m.c",
            "@missing",
        ):
            results = [self.shell(f"$L gcc {arguments}", L, status=None) for L in ("", "ctfcc")]
            plain, ours = [(r.returncode, r.stdout, r.stderr.count("\n")) for r in results]
            self.assertEqual(ours, plain, arguments)
        self.fails("no-such-cc", "ctfcc", "no-such-cc", "-c", "m.c", status=127)

    def test_a_loss_is_a_warning_unless_strict(self):
        self.write("wide.c", WIDE)
        self.assertRegex(self.shell("$L gcc -c wide.c").stderr, "warning: 1 enumerator")
        self.fails("--strict: 1 enumerator", "ctfcc", "--strict", "gcc", "-c", "wide.c")
        self.assertFalse((self.dir / "wide.o").exists())

    def fake_compiler(self, script):
        self.write("fake", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def test_a_compiler_that_refuses_our_options_still_builds(self):
        self.fake_compiler('case " $* " in *" -g "*) exit 1; esac; exec gcc "$@"')
        result = self.shell("$L ./fake -c m.c used.c; $L ./fake -o prog m.o used.o; ./prog")
        self.assertEqual(result.stderr.count("was run without"), 1)

    def test_an_object_that_is_not_elf_is_left_as_it_would_be(self):
        command = "clang --target=wasm32 -c m.c"
        self.assertIn("warning", self.shell(f"{command} -o plain.o; $L {command}").stderr)
        self.assertEqual(self.read("m.o"), self.read("plain.o"))

    def test_statuses_and_signals(self):
        for script, status in (("exit 42", 42), ("kill -USR1 $$", -signal.SIGUSR1)):
            self.fake_compiler(script)
            self.call("ctfcc", "./fake", "m.c", status=status)
        self.fake_compiler("echo $$ >&2; exec sleep 300")
        with subprocess.Popen(
            ["ctfcc", "./fake", "m.o"],
            cwd=self.dir,
            env={**harness.ENVIRONMENT, "TMPDIR": str(self.dir / "tmp")},
            stderr=subprocess.PIPE,
        ) as launcher:
            compiler = int(launcher.stderr.readline())
            launcher.terminate()
            self.assertEqual(launcher.wait(), -signal.SIGTERM)
        self.assertRaises(ProcessLookupError, os.kill, compiler, 0)
        self.assertEqual(list((self.dir / "tmp").iterdir()), [])
