#!/bin/bash
# Runs a ./dev command on a copy of the checkout in a fresh Debian, with warnings as errors.
#   debian.sh 12|13|testing COMMAND [ARGUMENT...]
# It needs root and debootstrap. The system is made from this machine's mirror, and then deleted.
set -euo pipefail
cd "$(dirname "$0")/../.."

case ${2+$1} in
12) suite=bookworm ;;
13) suite=trixie ;;
testing) suite=testing ;;
*) sed -n '2,4s/^# //p' "$0" >&2 && exit 2 ;;
esac
shift

root=$(mktemp -d "${TMPDIR:-/var/tmp}/ctfkit-debian.XXXXXX")
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

# Where the machine is not Debian and so has no such mirror, debootstrap takes its default.
# shellcheck disable=SC2016 # apt expands it
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' |
	sed -n '/^https\?:/{p;q}')
echo "debian: making $suite" >&2
said=$(debootstrap --variant=minbase "$suite" "$root" ${mirror:+"$mirror"} 2>&1) ||
	{ echo "$said" >&2 && exit 1; }
# apt reaches the mirror as it does here. Nothing in this system needs to survive a power cut.
apt-config dump Acquire::Check-Valid-Until Acquire::http >"$root/etc/apt/apt.conf.d/90host"
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"

mkdir "$root/ctfkit"
git -c safe.directory="$PWD" ls-files -z --cached --others --exclude-standard |
	tar --create --null --files-from=- --ignore-failed-read .git |
	tar --extract --no-same-owner --directory "$root/ctfkit"

# The mounts and the processes are the namespace's, and end with it.
# shellcheck disable=SC2016 # the inner shells expand them
unshare --mount --pid --fork --kill-child --mount-proc="$root/proc" sh -euc '
	mount --rbind /dev "$0/dev"
	exec chroot "$0" env -i -C /ctfkit PATH=/usr/sbin:/usr/bin HOME=/root LC_ALL=C.UTF-8 sh -euc "
		./dev packages build
		meson setup -Dwerror=true build >setup.log || { cat setup.log && false; }
		./dev \"\$@\"" sh "$@"' "$root" "$@"
