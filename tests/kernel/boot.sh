#!/bin/sh
# Builds a small Linux with btfconvert as its pahole, boots it under QEMU, and runs BPF programs.
# Then drgn reads a dump of its memory, with the debug files that ctf2dwarf makes.
#   [LLVM=1] boot.sh FOLDER SOURCE_TARBALL PAHOLE
# LLVM=1 builds with Clang. Linux 7 gets more checks. The other programs must lie beside PAHOLE.
# The first run compiles the kernel in FOLDER; later ones only link it again. The logs stay there.
set -eu
here=$(dirname "$(realpath "$0")")
tarball=$(realpath "$2")
pahole=$(realpath -s "$(command -v "$3")")
mkdir -p "$1/linux"
cd "$1"
work=$PWD

step() {
	echo "== $1" | tee -a build.log
	set +e
	(
		set -e
		"$1"
	) >>build.log 2>&1
	status=$?
	set -e
	[ $status = 0 ] || { tail -n 15 build.log >&2 && exit 1; }
}

kmake() {
	make -s -C linux -j"$(getconf _NPROCESSORS_ONLN)" PAHOLE="$pahole" "$@"
}

is_linux_7() {
	[ "$(sed -n 's/^VERSION = //p' linux/Makefile)" -ge 7 ]
}

configure() {
	[ ! -e configured ] || return 0
	tar -xf "$tarball" -C linux --strip-components=1 --exclude='*/drivers/gpu/drm/amd/include'
	kmake tinyconfig
	# SMP gives the kernel a per-CPU section, and KALLSYMS_ALL the addresses of variables.
	# The last three let it tell QEMU what a reader of its dump must know.
	for option in 64BIT SMP PRINTK TTY SERIAL_8250 SERIAL_8250_CONSOLE BLK_DEV_INITRD BINFMT_ELF \
		PROC_FS SYSFS MULTIUSER KERNEL_GZIP SLUB MODULES KALLSYMS KALLSYMS_ALL PERF_EVENTS \
		BPF_SYSCALL BPF_JIT KPROBES FTRACE FUNCTION_TRACER DYNAMIC_FTRACE KPROBE_EVENTS \
		BPF_EVENTS DEBUG_KERNEL DEBUG_INFO_DWARF_TOOLCHAIN_DEFAULT DEBUG_INFO_BTF \
		DEBUG_INFO_BTF_MODULES PROC_KCORE FW_CFG_SYSFS FW_CFG_SYSFS_CMDLINE; do
		linux/scripts/config --file linux/.config -e $option
	done
	linux/scripts/config --file linux/.config -d KERNEL_XZ -d DEBUG_INFO_NONE -d SLOB -d VT
	# TCP brings CUBIC, whose kfuncs are static, and a struct_ops. libbpf needs memfd_create.
	# Without UNIX, Clang describes no unix_sock, which resolve_btfids seeks all the same.
	! is_linux_7 || linux/scripts/config --file linux/.config -e NET -e INET -e UNIX -e SYSCTL \
		-e PROC_SYSCTL -e MEMFD_CREATE -d IPV6 -d INET_DIAG -d WIRELESS -d ETHTOOL_NETLINK
	touch configured
}

kernel() {
	kmake olddefconfig
	grep -x CONFIG_DEBUG_INFO_BTF_MODULES=y linux/.config
	rm -f linux/vmlinux linux/vmlinux.unstripped linux/.tmp_vmlinux*
	kmake bzImage modules
}

module() {
	rm -rf module root
	mkdir module root
	cp "$here/guest/btf_probe.c" module
	echo 'obj-m := btf_probe.o' >module/Kbuild
	kmake M="$work/module" modules
	cp module/btf_probe.ko root
}

# One BPF object for each check, so that a failure to load one does not hide the others.
programs() {
	gcc -g -O2 -c -o user.o "$here/guest/user.c"
	"$pahole" --btf_gen_floats --btf_encode_detached=root/user.btf user.o
	for check in fentry core core_module percpu percpu_module kfunc; do
		clang -target bpf -g -O2 -Wall -DCHECK_$check -c -o root/$check.o "$here/guest/checks.bpf.c"
	done
	# shellcheck disable=SC2046 # one word for each library
	gcc -O1 -Wall -static -o root/init "$here/init.c" $(pkgconf --static --libs libbpf)
}

# One that fails to compile is missing in the guest, and fails its check there.
programs_for_linux_7() {
	is_linux_7 || return 0
	PATH=$PATH:/usr/sbin bpftool btf dump file linux/vmlinux format c >vmlinux.h
	for check in struct_ops implicit arena; do
		clang -target bpf -g -O2 -fms-extensions -Wno-microsoft-anon-tag -I. -DCHECK_$check \
			-c -o root/$check.o "$here/guest/linux7.bpf.c" || true
	done
	CTFKIT_BUILD=${pahole%/*} PYTHONPATH=$here/.. python3 -B "$here/samples.py" root/samples
}

initramfs() {
	(cd root && find . | cpio --quiet -o -H newc) >initramfs.cpio
}

# QEMU's monitor reads this. drgn 0.0.22 needs the virtual addresses that -p adds.
dump_when_done() {
	for _ in $(seq 600); do
		! grep -qsE '^end|Kernel panic' results.log console.log || break
		sleep 1
	done
	printf 'dump-guest-memory -p vmcore\nquit\n'
}

list_tasks() {
	drgn -q -c vmcore -s "$1" "$here/tasks.py" 2>>console.log
}

# Each debug file must give what the kernel's own DWARF does.
check_dump() {
	PATH=${pahole%/*}:$PATH
	list_tasks linux/vmlinux >tasks.expected || true
	ctfconvert --kernel -o vmlinux.ctfa linux/vmlinux 2>>build.log
	ctf2dwarf --symbols=linux/System.map -o archive.debug vmlinux.ctfa
	btfconvert --btf_features=default,global_var --btf_encode_detached=vmlinux.btf linux/vmlinux
	id=$(readelf -n linux/vmlinux | sed -n 's/.*Build ID: //p')
	ctf2dwarf --symbols=linux/System.map --build-id="$id" -o btf.debug vmlinux.btf
	for types in archive btf; do
		verdict='ok  '
		list_tasks $types.debug | cmp -s - tasks.expected || verdict=FAIL
		grep -q '^2 0 kthreadd' tasks.expected || verdict=FAIL
		echo "$verdict drgn: it lists $(wc -l <tasks.expected) tasks from the $types and System.map"
	done
}

rm -f build.log console.log results.log vmcore
for name in configure kernel module programs programs_for_linux_7 initramfs; do
	step $name
done

# The kernel and libbpf write to the first serial port, and the results go to the second.
touch results.log
words="console=ttyS0 panic=-1 reboot=t qemu_fw_cfg.ioport=12@0x510:0:1:4"
dump_when_done | timeout 700 qemu-system-x86_64 -accel tcg -m 256 -nodefaults -nic none \
	-display none -no-reboot -no-shutdown -monitor stdio -device vmcoreinfo \
	-serial file:console.log -serial file:results.log -kernel linux/arch/x86/boot/bzImage \
	-initrd initramfs.cpio -append "$words $(! is_linux_7 || echo linux7=1)" >>build.log || true
grep -q '^end' results.log || echo 'FAIL boot: the kernel stopped before the last check' >>results.log
check_dump >>results.log
# Linux also asks for names that this configuration only declares, or does not compile.
sed -n 's/.*resolve_btfids: unresolved symbol //p' build.log | sort -u | while read -r name; do
	! llvm-dwarfdump --name="$name" linux/vmlinux | grep -qE 'DW_AT_(byte_size|low_pc|ranges)' ||
		echo "FAIL build: resolve_btfids does not find $name"
done >>results.log
! is_linux_7 || sed -n 's/^WARN: multiple IDs/FAIL build: &/p' build.log >>results.log
tr -d '\r' <results.log | grep -v '^end'
! grep -q FAIL results.log || { echo "The reasons are in $work/console.log" >&2 && exit 1; }
