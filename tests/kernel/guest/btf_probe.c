/* The module of the test kernel: a type, a per-CPU variable and a kfunc of its own. */
#include <linux/bpf.h>
#include <linux/btf.h>
#include <linux/btf_ids.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/sched.h>

struct probe_sample {
	char pad[3];
	unsigned int low : 5;
	int middle : 11;
	struct task_struct *task; /* must refer to vmlinux's type */
	union {
		u64 wide;
		u8 bytes[8];
	};
	short row[4];
};

DEFINE_PER_CPU(int, probe_percpu) = 4711;

static struct probe_sample sample = {
	.low = 21, .middle = -300, .wide = 0x1122334455667788, .row = {5, 6, 7, 8}};

struct probe_sample *probe_get(int a, long b);
int probe_touch(struct probe_sample *s, char *buffer);

__used __noclone noinline struct probe_sample *probe_get(int a, long b)
{
	sample.task = current;
	sample.row[0] = a + b;
	return &sample;
}

__used __noclone noinline int probe_touch(struct probe_sample *s, char *buffer)
{
	return sprintf(buffer, "%d\n", s->middle);
}

/* Reading /sys/module/btf_probe/parameters/touch calls probe_touch(). */
static int touch_get(char *buffer, const struct kernel_param *param)
{
	return probe_touch(&sample, buffer);
}

static const struct kernel_param_ops touch_ops = {.get = touch_get};
module_param_cb(touch, &touch_ops, NULL, 0444);

#ifndef BTF_KFUNCS_START /* before Linux 6.9 */
#define BTF_KFUNCS_START BTF_SET8_START
#define BTF_KFUNCS_END BTF_SET8_END
#endif

/* clang-format off */
BTF_KFUNCS_START(probe_ids)
BTF_ID_FLAGS(func, probe_get)
BTF_KFUNCS_END(probe_ids)
/* clang-format on */

static const struct btf_kfunc_id_set probe_set = {.owner = THIS_MODULE, .set = &probe_ids};

static int __init probe_init(void)
{
	return register_btf_kfunc_id_set(BPF_PROG_TYPE_TRACING, &probe_set);
}
module_init(probe_init);

MODULE_LICENSE("GPL"); /* the kernel offers the BTF interfaces to no other module */
MODULE_DESCRIPTION("Checks of BTF");
