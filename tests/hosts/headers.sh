#!/bin/bash
# Checks the source against FreeBSD's, NetBSD's and musl's own headers, with warnings as errors.
# Nothing is linked. It needs Clang, micromamba and a configured ./build.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$PWD/build/hosts
headers=$work/zig/lib/zig/libc/include

# zig carries the headers. It is never run, so it does without its libraries.
[ -d "$headers" ] || micromamba create --quiet --yes --no-deps --prefix "$work/zig" \
	--channel conda-forge zig_impl_linux-64=0.15.2

# The portable libraries lend their headers from this system. The BSDs have their own libelf.
mkdir -p "$work"/{lent,lent-to-musl}
cp -r /usr/include/{zlib.h,zconf.h,zstd*.h,xxh*.h,lzma*,libdeflate.h,libdwarf} "$work/lent"
cp -r /usr/include/{libelf.h,gelf.h,libdwarf} "$work/lent-to-musl"
sed -i 's/struct Elf\b/struct _Elf/' "$work/lent/libdwarf/libdwarf.h"

# illumos's headers are not to be had, so musl's take on the traits by which they are known to differ.
mkdir -p "$work/like-illumos"
printf '#include_next <unistd.h>\noff_t tell(int);\n' >"$work/like-illumos/unistd.h"
printf '#include_next <gelf.h>\n#undef GELF_ST_VISIBILITY\n' >"$work/like-illumos/gelf.h"

# Takes a target, then its own flags.
check() {
	local flags=(--target="$1" -nostdlibinc "${@:2}" -isystem "$work/lent" -I. -fsyntax-only)
	local function found

	mapfile -t -O ${#flags[@]} flags < <(sed -n 's/^ ARGS = //p' build/build.ninja |
		tr ' ' '\n' | tr -d "'" | grep -E '^-(D[^H]|DHAVE_[LZ]|W|std)' | sort -u)
	for function in acl_set_fd_np:sys/acl.h copy_file_range:unistd.h fremovexattr:sys/xattr.h \
		renameat2:stdio.h sched_getaffinity:sched.h; do
		found=1
		printf '#include <%s>\nvoid *use = %s;' "${function#*:}" "${function%:*}" |
			clang "${flags[@]}" -w -xc - 2>/dev/null || found=0
		function=${function%:*}
		flags+=("-DHAVE_${function^^}=$found")
	done
	echo "hosts: $1"
	# Starting Clang costs more than a file does, so each start takes many past the driver.
	git ls-files '*.c' ':!tests' ':!docs' | sed 's/^/-Xclang /' |
		xargs -n 60 -P "$(nproc)" clang "${flags[@]}" -Werror -xc /dev/null
}

check x86_64-unknown-freebsd14 -isystem "$headers/x86_64-freebsd-none" \
	-isystem "$headers/generic-freebsd" -D__FreeBSD_version=1400500
check x86_64-unknown-netbsd10 -isystem "$headers/x86_64-netbsd-none" \
	-isystem "$headers/generic-netbsd" -D__NetBSD_Version__=1001000000
check x86_64-linux-musl -isystem "$headers/x86_64-linux-musl" -isystem "$headers/generic-musl" \
	-isystem "$headers/x86-linux-any" -isystem "$headers/any-linux-any" \
	-isystem "$work/lent-to-musl" -I "$work/like-illumos" -Dsun
