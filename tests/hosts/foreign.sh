#!/bin/bash
# Builds ctfkit for another of Debian's architectures, and compares its output with ./build's.
#   foreign.sh i386|s390x [FOLDER/test_MODULE.py]...    then also runs those tests on that build
# It needs Clang; for s390x, which is big-endian, also binutils-s390x-linux-gnu and qemu-user.
set -euo pipefail
cd "$(dirname "$0")/../.."

case ${1-} in
i386) cpu=i686 family=x86 endian=little emulator= ;;
s390x) cpu=s390x family=s390x endian=big emulator=qemu-s390x ;;
*) sed -n '2,4s/^# //p' "$0" >&2 && exit 2 ;;
esac
architecture=$1
shift
work=$PWD/build/hosts/$architecture
root=$work/root

# With a private package list, this system's own architectures stay as they are.
fetch_libraries() (
	apt=(-qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
		-o Dir::State::status=/dev/null -o "Dir::State::Lists=$work/apt/lists"
		-o "Dir::Cache=$work/apt" -o APT::Sandbox::User=root -o Acquire::Languages=none)
	mkdir -p "$work/apt/lists/partial"
	cd "$work/apt"
	apt-get "${apt[@]}" update
	apt-get "${apt[@]}" download "libgcc-$(gcc -dumpversion)-dev" linux-libc-dev \
		lib{c6,deflate,dwarf,elf,lzma,xxhash,zstd}-dev zlib1g-dev
	for package in *.deb; do
		dpkg-deb --extract "$package" unpacked
	done
	mv unpacked "$root"
	rm -r "$work/apt"
)

configure() {
	cat >"$work/cross.ini" <<-END
		[binaries]
		c = ['clang', '--target=$cpu-linux-gnu', '--sysroot=$root']
		ar = 'ar'
		pkgconfig = 'pkg-config'
		[built-in options]
		# libdwarf.a needs zlib, and no pkg-config file says so.
		c_link_args = ['-static', '-Wl,--undefined=uncompress', '-lz']
		[properties]
		needs_exe_wrapper = true
		sys_root = '$root'
		pkg_config_libdir = '$root/usr/lib/$architecture-linux-gnu/pkgconfig'
		[host_machine]
		system = 'linux'
		cpu_family = '$family'
		cpu = '$cpu'
		endian = '$endian'
	END
	meson setup --cross-file "$work/cross.ini" --buildtype=plain -Dwerror=true "$work/build"
}

quietly() {
	"$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && return 1; }
}

echo "hosts: $architecture"
programs=(ctfconvert ctfmerge ctfdump ctfdiff btfconvert)
mkdir -p "$work/bin"
[ -d "$root" ] || fetch_libraries
[ -f "$work/build/build.ninja" ] || quietly configure
quietly ninja -C "$work/build" "${programs[@]}"
for program in "${programs[@]}"; do
	printf '#!/bin/sh\nexec %s "%s" "$@"\n' "$emulator" "$work/build/$program" >"$work/bin/$program"
	chmod +x "$work/bin/$program"
done

export PYTHONPATH=$PWD/tests
CTFKIT_FOREIGN=$work/bin python3 -B -m unittest tests/hosts/test_same_bytes.py
[ $# = 0 ] || CTFKIT_BUILD=$work/bin python3 -B -m unittest "$@"
