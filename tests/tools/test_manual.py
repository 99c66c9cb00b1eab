"""The README, the manual and the completions say what the programs really do."""

import re
import shutil

from support import harness

DOCS = harness.ROOT / "docs"
PAGES = [harness.ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
PROGRAMS = ["ctfconvert", "ctfmerge", "ctfdump", "ctfdiff", "btfconvert", "ctfcc", "ctf2dwarf"]

# These build ctfkit itself, which is the business of .ci/run.
SET_UP = ("./dev ", "meson setup build")


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S)
    return [text for language, text in found if language in languages]


class Manual(harness.Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(DOCS / "example", self.dir, dirs_exist_ok=True)

    def shell(self, script):
        """A small stand-in takes the place of the system's kernel."""
        script = script.replace("sudo ", "").replace("$(uname -r)", "1.0")
        script = re.sub(r" /(usr/lib/debug|lib/modules)/", r" root/\1/", script)
        return self.quietly("sh", "-ec", script).replace(str(self.dir), "/src").expandtabs()

    def make_kernel(self):
        task = "struct task { int pid; };"
        modules = self.dir / "root/usr/lib/debug/lib/modules/1.0"
        for folder in (modules, "root/usr/lib/debug/boot", "root/lib/modules/1.0/kernel"):
            (self.dir / folder).mkdir(parents=True)
        kernel = self.compile("kernel", f"{task} struct task init_task;")
        self.call("ld", "-e0", "-o", "root/usr/lib/debug/boot/vmlinux-1.0", kernel)
        module = self.compile("module", f"{task} struct disk {{ struct task *owner; }} disk;")
        for path in (modules / "disk.ko", "module.ko"):
            self.call("ld", "-r", "-o", path, module)

    def run_page(self, page):
        """Runs its `sh` blocks, and checks the output that its `console` blocks show."""
        printed = ""
        for text in blocks(page, "sh", "console"):
            if text.startswith(SET_UP):
                for line in text.splitlines():
                    self.assertIn(line, (harness.ROOT / ".ci/run").read_text())
            elif not text.startswith("$ "):
                printed += self.shell(text)
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                self.assertEqual(self.shell(command), shown, command)
        return printed

    def test_readme(self):
        self.shell(blocks(PAGES[0], "console")[0].replace("$ ", ""))
        self.call("gdb", "-nx", "-batch", "-ex", "run", "-ex", "gcore core", "server")
        self.run_page(PAGES[0])
        self.assert_symbols(self.open("prog").parent, server="struct server")

    def test_btf(self):
        self.run_page(DOCS / "btf.md")
        self.assertIn("config", self.quietly("bpftool", "btf", "dump", "file", "prog"))

    def test_conflicts(self):
        self.run_page(DOCS / "conflicts.md")
        self.assertIn("2 variants", self.quietly("ctfdump", "--conflicts", "prog"))

    def test_recipes_and_kernel(self):
        self.make_kernel()
        printed = self.run_page(DOCS / "recipes.md")
        self.assertEqual(printed.count("struct config snapshot;"), 4)
        self.assertIn("struct task init_task;", printed)
        self.assertEqual(
            self.read("root/lib/modules/1.0/kernel/vmlinux.ctfa"), self.read("vmlinux.ctfa")
        )
        listing = self.run_page(DOCS / "kernel.md")
        self.assertIn("struct disk", listing)
        self.assertNotIn("pid", listing)

    def test_the_abi_gate(self):
        self.shell("cc -g -shared -o old.so trace.c; cc -g -fPIC -shared -o new.so trace.c main.c")
        self.quietly("ctfconvert", "old.so", "new.so")
        self.assertEqual(self.run_page(DOCS / "inspecting.md"), "")

    def test_the_picture_is_current(self):
        self.shell("cc -g -c job.c")
        self.assertEqual(
            self.quietly("ctfdump", "--type=job", "--svg", "job.o"), self.read("job.svg").decode()
        )

    def test_the_recipes_are_the_example_files(self):
        files = {"make": "Makefile", "meson": "meson.build", "cmake": "CMakeLists.txt"}
        for language, name in files.items():
            self.assertEqual(blocks(DOCS / "recipes.md", language), [self.read(name).decode()])

    def test_links_lead_somewhere_and_the_readme_has_every_page(self):
        for page in (*PAGES, harness.ROOT / "CHANGELOG.md", harness.ROOT / "CONTRIBUTING.md"):
            for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
        for page in PAGES[1:]:
            self.assertIn(f"(docs/{page.name})", PAGES[0].read_text())

    def test_man_pages_are_clean_and_have_every_option(self):
        for program in PROGRAMS:
            page = DOCS / "man" / f"{program}.1"
            self.assertEqual(self.quietly("mandoc", "-Tlint", page), "")
            usage = self.quietly(program, "--help").partition("Examples:")[0]
            options = re.findall(r"(?:^  |, )-(-?[\w-]+)", usage, re.M)
            self.assertIn("-version", options)
            self.assertEqual(set(options) - set(re.findall(r"Fl (\S+)", page.read_text())), set())

    def test_bash_completion(self):
        script = """. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            _ctfkit "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        for typed, offered in {
            "ctfconvert --ker": "--kernel",
            "ctfmerge --st": "--strip-debug --strict --stats",
            "ctfmerge --format = f": "freebsd",
            "btfconvert --btf_b": "--btf_base",
            "ctfdump --conf": "--conflicts",
        }.items():
            command = ["bash", "-c", script, DOCS / "completion/ctfkit.bash", *typed.split()]
            self.assertEqual(self.quietly(*command).strip(), offered)

    def test_zsh_completion(self):
        """zsh completes only at a terminal. Each line that it finishes is echoed, not run."""
        self.write(
            ".zshrc",
            f"""fpath=({DOCS}/completion $fpath); autoload compinit; compinit -uD
            show() {{ print -r -- "$BUFFER" >>completed; BUFFER= }}; zle -N show; bindkey ^T show
            """,
        )
        keys = r"ctfconvert --ker\t\C-Tctfmerge --format=fr\t\C-Texit\n"
        script = f"zmodload zsh/zpty; zpty z zsh -di; zpty -wn z $'{keys}'; zpty -r z >/dev/null"
        self.call("zsh", "-fc", script, env={"ZDOTDIR": self.dir, "TERM": "dumb"}, status=None)
        completed = self.read("completed").decode().split()
        self.assertEqual(completed, ["ctfconvert", "--kernel", "ctfmerge", "--format=freebsd"])
