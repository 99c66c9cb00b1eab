"""btfconvert in pahole's place, with the command lines of Linux's build."""

from support import bpftool, harness

LINUX_6_1 = (
    "-J --btf_gen_floats -j --lang_exclude=rust"
    " --skip_encoding_btf_inconsistent_proto --btf_gen_optimized"
)
LINUX_6_12 = (
    "-J -j --btf_features=encode_force,var,float,enum64,decl_tag,type_tag,optimized_func,"
    "consistent_func,decl_tag_kfuncs --lang_exclude=rust"
)
SHARED = """
#define PER_CPU __attribute__((section(".data..percpu")))
typedef struct { int counter; } atomic_t;
enum state { IDLE = -1, BUSY };
struct task { const volatile int grid[2][3]; const char name[4]; unsigned flag : 1; double load;
              enum state state; atomic_t users; struct task *next; struct unseen *unseen; };
"""
KERNEL = """
PER_CPU long ticks = 1; PER_CPU struct task current = {0}; int ordinary = 1;
enum wide { HUGE = 1L << 40, SMALL = 1 } wide;
void schedule(struct task *task, int flags) { task->flag = flags; }
"""
MODULE = """
struct device { struct task *owner, held; atomic_t users; enum state state; short unit; };
PER_CPU int probes = 1;
int probe(struct device *device) { return device->unit; }
"""
KFUNCS = """
int offered(int a) { return a; } int quick(int a) { return a; } int hook(int a) { return a; }
__asm__(".section .BTF_ids, \\"a\\"; .macro id name, flags;"
        ".type \\\\name, @object; \\\\name: .long 0, \\\\flags; .endm;"
        "id __BTF_ID__set8__kfuncs, 1; id __BTF_ID__func__offered__17, 0;"
        "id __BTF_ID__func__quick__18, 1 << 12;"
        ".size __BTF_ID__set8__kfuncs, 24;"
        "id __BTF_ID__set8__hooks, 0; id __BTF_ID__func__hook__19, 0;"
        ".size __BTF_ID__set8__hooks, 16; .text");
"""


class Pahole(harness.Case):
    def setUp(self):
        super().setUp()
        core = self.compile("core", SHARED + KERNEL, "-O2")
        self.call("ld", "-e0", "--unique=.data..percpu", "-o", "vmlinux", core)
        self.call("ld", "-r", "-o", "m.ko", self.compile("module", SHARED + MODULE, "-O2"))

    def btf(self, file, base=None):
        return bpftool.Btf(self.dir / file, base and self.dir / base)

    def detached(self, file, *options):
        self.call("btfconvert", "--btf_encode_detached=out", *options, file)
        return self.btf("out")

    def test_kconfig_can_read_the_version(self):
        self.assertEqual(self.quietly("btfconvert", "--version"), "v1.32\n")
        self.assertEqual(self.quietly("btfconvert", "--numeric_version"), "132\n")
        self.assertIn(",distilled_base,", self.quietly("btfconvert", "--supported_btf_features"))

    def test_a_kernel_reads_as_it_does_from_pahole(self):
        self.quietly("pahole", "--btf_gen_floats", "--btf_encode_detached=theirs", "vmlinux")
        theirs, loaded = self.btf("theirs"), self.elf("vmlinux").loaded()
        for flags in (LINUX_6_1, LINUX_6_12):
            self.quietly("btfconvert", *flags.split(), "vmlinux")
            ours = self.btf("vmlinux")
            self.assertEqual(self.elf("vmlinux").loaded(), loaded)
            self.assertEqual(
                repr(sorted(ours.symbols.items())), repr(sorted(theirs.symbols.items()))
            )
            self.assertEqual(ours.sections, theirs.sections)
            self.assertEqual(set(ours.symbols), {"ticks", "current", "schedule"})
            mine, other = (each.type("struct task").members for each in (ours, theirs))
            self.assertEqual(repr(mine[1:]), repr(other[1:]))
            self.assertEqual(repr(mine[0].type), "volatile const [2] [3] volatile const int")
            self.assertEqual(ours.type("enum wide").enumerators, [("HUGE", 1 << 40), ("SMALL", 1)])

    def test_a_module_cites_a_base_from_us_or_from_pahole(self):
        for program in ("btfconvert", "pahole"):
            self.quietly(program, "--btf_gen_floats", "--btf_encode_detached=base", "vmlinux")
            self.quietly("btfconvert", *LINUX_6_1.split(), "--btf_base", "base", "m.ko")
            found = self.btf("m.ko", "base")
            self.assertEqual(
                {each.key for each in found.types} - {""}, {"struct device", "short int"}, program
            )
            self.assertEqual(
                found.type("struct device").member("held").type.members[1].name, "name"
            )
            self.assertEqual(found.sections, {".data..percpu": [("probes", 0, 4)]})
            self.assertNotIn(b"users\0", self.section("m.ko", ".BTF"))

    def test_ctfmerge_splits_against_either_base(self):
        self.quietly("ctfconvert", "--format=btf", "m.ko")
        for command in (
            ["pahole", "--btf_gen_floats", "--btf_encode_detached=base"],
            ["ctfconvert", "--format=btf", "--raw", "-o", "base"],
        ):
            self.quietly(*command, "vmlinux")
            self.quietly("ctfmerge", "-d", "base", "--raw", "-o", "split", "m.ko")
            found = self.btf("split", "base")
            self.assertEqual(
                {each.key for each in found.types} - {""}, {"struct device", "short int"}, command
            )

    def test_a_distilled_base_has_only_names_and_sizes(self):
        self.quietly("btfconvert", *LINUX_6_12.split(), "vmlinux")
        command = ["btfconvert", *LINUX_6_12.split(), "--btf_base=vmlinux", "m.ko"]
        self.quietly(*command, "--btf_features=distilled_base")
        self.write("base", self.section("m.ko", ".BTF.base"))
        self.write("split", self.section("m.ko", ".BTF"))
        base = {
            each.key: (each.size, each.members + each.enumerators)
            for each in self.btf("base").types
        }
        size = self.btf("vmlinux").type("struct task").size
        self.assertEqual(base, {"struct task": (size, []), "enum state": (4, []), "int": (4, [])})
        device = self.btf("split", "base").type("struct device")
        self.assertEqual(repr(device.member("owner").type), "* struct task")
        self.assertEqual(device.member("users").type.ref.members[0].name, "counter")
        self.quietly(*command)
        self.assertNotIn(".BTF.base", self.elf("m.ko").sections)

    def test_a_list_of_features_turns_off_the_rest(self):
        def kinds(*options):
            found = self.detached("vmlinux", *options)
            return {each["kind"] for each in found.of_kind("FLOAT", "ENUM64", "VAR")}

        self.assertEqual(kinds(), {"ENUM64", "VAR"})
        self.assertEqual(kinds("--btf_features=float,from_the_future"), {"FLOAT"})
        self.assertEqual(kinds("--btf_features=float", "--btf_features=var"), {"FLOAT", "VAR"})
        self.assertEqual(kinds("--btf_features=+reproducible_build"), {"FLOAT", "ENUM64", "VAR"})
        self.assertEqual(kinds("--skip_encoding_btf_vars", "--skip_encoding_btf_enum64"), set())
        self.assertIn("ordinary", self.detached("vmlinux", "--btf_features=+global_var").symbols)
        self.fails(
            "'from_the_future'",
            "btfconvert",
            "-J",
            "--btf_features_strict=from_the_future",
            "m.ko",
            status=2,
        )

    def test_kfuncs_are_tagged(self):
        self.compile("k", KFUNCS)
        self.call("ld", "-e0", "-o", "k", "k.o")
        tags = {
            ("bpf_kfunc", "offered", -1),
            ("bpf_kfunc", "quick", -1),
            ("bpf_fastcall", "quick", -1),
        }
        for file in ("k.o", "k"):
            self.assertEqual(self.detached(file, "--btf_features=default").declaration_tags, tags)
        self.assertEqual(self.detached("k").declaration_tags, set())

    def test_a_clone_is_listed_only_if_it_takes_every_argument(self):
        source = """long sink(long);
            static __attribute__((noinline)) long whole(long a, long b)
                { sink(a); return sink(b) + 1; }
            static __attribute__((noinline)) long cut(long a, long b) { return sink(a) + sink(b); }
            long f(long a, long b) { whole(a, b); whole(b, a); return cut(7, a) + cut(7, b); }"""
        names = [each.name for each in self.elf(self.compile("c", source, "-O2")).symbols()]
        self.assertLessEqual({"whole.isra.0", "cut.constprop.0"}, set(names))
        self.assertEqual(set(self.detached("c.o").symbols), {"f"})
        self.assertEqual(set(self.detached("c.o", "--btf_gen_optimized").symbols), {"f", "whole"})

    def test_withheld_functions_are_listed_on_request(self):
        self.compile("a", "void s(long); __attribute__((ms_abi)) void f(long a) { s(a); }", "-O2")
        self.quietly("btfconvert", "-J", "a.o")
        self.assertIn("'f' may not take", self.call("btfconvert", "-JV", "a.o").stderr)
        self.fails("1 prototype withheld", "btfconvert", "-J", "--strict", "a.o")

    def test_threads_do_not_change_the_bytes(self):
        own = "static int f(struct task *t) { struct l { char c[%d]; } l; } void *u%d = f;"
        objects = [self.compile(f"u{n}", SHARED + own % (n % 3 + 1, n)) for n in range(12)]
        self.call("ld", "-e0", "-o", "many", *objects)
        outputs = set()
        for jobs in ("-j1", "-j", "-j7", "--jobs=3"):
            self.quietly("btfconvert", "--btf_encode_detached=out", jobs, "many")
            outputs.add(self.read("out"))
        self.assertEqual(len(outputs), 1)

    def test_each_flag_does_what_its_feature_does(self):
        tagged = """
            struct user { int __attribute__((btf_type_tag("user"))) *from; }
                __attribute__((btf_decl_tag("marked"))) user;
        """
        self.compile("all", SHARED + KERNEL + tagged, "-O2", cc="clang")

        def kinds(*flags):
            found = self.detached("all.o", *flags)
            return {each["kind"] for each in found.records} | set(found.symbols)

        usual, usual_bytes = kinds(), self.read("out")
        for flag, more, fewer in (
            ("--btf_gen_all", {"FLOAT"}, set()),
            ("--encode_btf_global_vars", {"ordinary", "wide", "user"}, set()),
            ("--skip_encoding_btf_decl_tag", set(), {"DECL_TAG"}),
            ("--skip_encoding_btf_type_tag", set(), {"TYPE_TAG"}),
        ):
            found = kinds(flag)
            self.assertEqual((found - usual, usual - found), (more, fewer), flag)
        for flags in (["--btf_encode_force"], ["--reproducible_build", "-j2"], ["-F", "dwarf"]):
            kinds(*flags)
            self.assertEqual(self.read("out"), usual_bytes, flags)

    def test_bad_usage_and_bad_bases(self):
        before = self.read("m.ko")
        self.fails("give -J", "btfconvert", "vmlinux", status=2)
        self.fails("unknown option '--hex'", "btfconvert", "-J", "--hex", "vmlinux", status=2)
        self.fails("vmlinux: .*not contain", "btfconvert", "-J", "--btf_base=vmlinux", "m.ko")
        self.quietly("btfconvert", "-J", self.compile("narrow", "int i;", "-m32"))
        self.fails(
            "narrow.o: is for another machine", "btfconvert", "-J", "--btf_base=narrow.o", "m.ko"
        )
        self.fails("is the base", "btfconvert", "-J", "--btf_base=narrow.o", "narrow.o")
        self.assertEqual(self.read("m.ko"), before)
