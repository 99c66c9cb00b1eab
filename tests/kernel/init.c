/* Process 1 of the test kernel: runs the checks, reports on the second serial port, and resets. */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <glob.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <termios.h>
#include <unistd.h>

static int results;

static void report(bool passed, const char *what)
{
	dprintf(results, "%s %s\n", passed ? "ok  " : "FAIL", what);
	tcdrain(results);
}

/* /sys/kernel/btf/vmlinux exists even if it is invalid; only accepted BTF gets an id. */
static bool kernel_holds(const char *wanted)
{
	for (__u32 id = 0; bpf_btf_get_next_id(id, &id) == 0;) {
		char name[64] = "";
		struct bpf_btf_info info = {.name = (unsigned long)name, .name_len = sizeof name};
		__u32 size = sizeof info;

		bpf_obj_get_info_by_fd(bpf_btf_get_fd_by_id(id), &info, &size);
		if (info.kernel_btf && strcmp(name, wanted) == 0)
			return true;
	}
	return false;
}

/* Sends the file as it is, so that libbpf repairs nothing. The log's last line is the reason. */
static bool kernel_loads(const char *path)
{
	static char data[16 << 20], log[16 << 20];
	LIBBPF_OPTS(bpf_btf_load_opts, options, .log_buf = log, .log_size = sizeof log);
	FILE *file = fopen(path, "rb");

	if (!file)
		return false;
	log[0] = '\0';
	const int loaded = bpf_btf_load(data, fread(data, 1, sizeof data, file), &options);
	const size_t length = strlen(log);

	fclose(file);
	if (loaded >= 0)
		return close(loaded) == 0;
	fprintf(stderr, "%s refused: ...%s\n", path, log + (length > 200 ? length - 200 : 0));
	return false;
}

/* samples.py has put each file in the folder of the verdict that `ctfdump --check` gave it. */
static void compare_verdicts(const char *pattern, bool is_valid)
{
	glob_t found = {0};
	size_t agreed = 0;
	char text[200];

	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (kernel_loads(found.gl_pathv[i]) == is_valid)
			agreed++;
		else
			report(false, found.gl_pathv[i]);
	}
	snprintf(text, sizeof text,
		 "verifier: it %s %zu of the %zu files that ctfdump --check does",
		 is_valid ? "accepts" : "refuses", agreed, found.gl_pathc);
	report(agreed && agreed == found.gl_pathc, text);
	globfree(&found);
}

static int find(const struct btf *btf, const char *name, int kind)
{
	return btf ? btf__find_by_name_kind(btf, name, kind) : -1;
}

/* The module's own struct follows the base's ids, and points to the base's task_struct. */
static bool is_split(const struct btf *module, const struct btf *base)
{
	int id = find(module, "probe_sample", BTF_KIND_STRUCT);

	if (id < (int)btf__type_cnt(base) || btf_vlen(btf__type_by_id(module, id)) != 6)
		return false;
	const struct btf_type *pointer =
		btf__type_by_id(module, btf_members(btf__type_by_id(module, id))[3].type);
	return pointer && btf_is_ptr(pointer) &&
	       (int)pointer->type == find(base, "task_struct", BTF_KIND_STRUCT);
}

/* One read of 1234 bytes calls both vfs_read() and the module's probe_touch(). */
static bool program_passes(const char *path)
{
	struct bpf_object *object = bpf_object__open(path);
	struct bpf_link *link = NULL;
	int key = 0, passed = 0;
	char buffer[1234];

	if (object && bpf_object__load(object) == 0)
		link = bpf_program__attach(bpf_object__next_program(object, NULL));
	if (link) {
		int fd = open("/sys/module/btf_probe/parameters/touch", O_RDONLY);

		if (read(fd >= 0 ? fd : open("/init", O_RDONLY), buffer, sizeof buffer) > 0)
			bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, "result"), &key,
					    &passed);
	}
	bpf_link__destroy(link);
	bpf_object__close(object);
	return passed;
}

static bool cubic_is_offered(void)
{
	char list[256] = "";
	int fd = open("/proc/sys/net/ipv4/tcp_available_congestion_control", O_RDONLY);

	return read(fd, list, sizeof list - 1) > 0 && strstr(list, "cubic");
}

/* Resetting a socket that was never connected calls set_state(), so no network is needed. */
static bool congestion_control_passes(const char *path)
{
	struct bpf_object *object = bpf_object__open(path);
	struct sockaddr nowhere = {.sa_family = AF_UNSPEC};
	int fd = socket(AF_INET, SOCK_STREAM, 0), key = 0, passed = 0;

	if (object && bpf_object__load(object) == 0 &&
	    bpf_map__attach_struct_ops(bpf_object__find_map_by_name(object, "probe")) &&
	    setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, "probe", 5) == 0 &&
	    connect(fd, &nowhere, sizeof nowhere) == 0)
		bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, "result"), &key,
				    &passed);
	return passed;
}

static void check_linux_7(void)
{
	report(cubic_is_offered(), "CUBIC: it registers, so its static kfuncs were all found");
	report(congestion_control_passes("/struct_ops.o"),
	       "struct_ops: a congestion control runs and calls a kfunc of CUBIC");
	report(program_passes("/implicit.o"),
	       "vmlinux.h: a kfunc is called without its implicit argument");
	report(program_passes("/arena.o"),
	       "vmlinux.h: arena kfuncs compile, and give a page that works");
	compare_verdicts("/samples/valid/*", true);
	compare_verdicts("/samples/invalid/*", false);
}

int main(void)
{
	mkdir("/sys", 0755);
	mkdir("/proc", 0755);
	mount("sysfs", "/sys", "sysfs", 0, NULL);
	mount("proc", "/proc", "proc", 0, NULL);
	mknod("/ttyS1", S_IFCHR | 0600, makedev(4, 65));
	results = open("/ttyS1", O_WRONLY | O_NOCTTY);

	/* The kernel parses its own BTF when it first verifies a program. */
	libbpf_probe_bpf_prog_type(BPF_PROG_TYPE_KPROBE, NULL);
	struct btf *base = btf__parse_raw("/sys/kernel/btf/vmlinux");
	report(base && kernel_holds("vmlinux"),
	       "vmlinux: /sys/kernel/btf/vmlinux exists and was accepted");
	report(kernel_loads("/sys/kernel/btf/vmlinux"),
	       "vmlinux: it also passes the stricter BPF_BTF_LOAD");

	bool loaded = syscall(SYS_finit_module, open("/btf_probe.ko", O_RDONLY), "", 0) == 0;
	report(loaded && base && kernel_holds("btf_probe") &&
		       is_split(btf__parse_raw_split("/sys/kernel/btf/btf_probe", base), base),
	       "module: it loads, and its split BTF was accepted and refers to vmlinux's");

	struct btf *user = btf__parse_raw("/user.btf");
	report(kernel_loads("/user.btf") && find(user, "user_record", BTF_KIND_STRUCT) > 0 &&
		       find(user, "user_function", BTF_KIND_FUNC) > 0,
	       "user object: BPF_BTF_LOAD accepts its BTF");

	report(program_passes("/fentry.o"),
	       "fentry: attaches to vfs_read, fires and sees the argument");
	report(program_passes("/core.o"), "CO-RE: fields of task_struct have the right values");
	report(program_passes("/core_module.o"),
	       "CO-RE: so do the module's bit-fields, union and array");
	report(program_passes("/percpu.o"),
	       "per-CPU: vmlinux's runqueues resolves as a typed ksym");
	report(program_passes("/percpu_module.o"), "per-CPU: so does the module's variable");
	report(program_passes("/kfunc.o"), "kfunc: a call into the module is accepted and returns");
	if (getenv("linux7")) /* from the kernel's command line */
		check_linux_7();

	dprintf(results, "end\n");
	tcdrain(results);
	tcdrain(STDERR_FILENO);
	return reboot(RB_AUTOBOOT);
}
