"""The large real inputs, from the distribution's packages. Each is fetched once."""

import os
import shutil
import subprocess
from pathlib import Path

DEBUG_PACKAGE = "linux-image-cloud-amd64-dbg"
SOURCE_PACKAGE = "linux-source"
SUBSYSTEMS = ["fs/", "kernel/", "mm/", "net/core/", "net/ipv4/"]


def unpack(metapackage: str, folder: Path) -> None:
    """Unpacks the versioned package that `metapackage` stands for. Installs nothing."""
    listed = subprocess.run(["apt-cache", "depends", metapackage], capture_output=True, text=True)
    words = listed.stdout.split()
    if "Depends:" not in words:
        raise SystemExit(f"apt knows no {metapackage}: this needs Debian, after apt-get update")
    package = words[words.index("Depends:") + 1]
    print(f"fetching {package}", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
    (archive,) = folder.glob("*.deb")
    subprocess.run(["dpkg-deb", "--extract", archive, folder], check=True)
    archive.unlink()


def fetch_kernel(folder: Path) -> None:
    """Makes `vmlinux` and `modules`."""
    if (folder / "vmlinux").exists():
        return
    unpack(DEBUG_PACKAGE, folder / "debug")
    root = folder / "debug/usr/lib/debug"
    (folder / "modules").unlink(missing_ok=True)
    (folder / "modules").symlink_to(next(root.glob("lib/modules/*/kernel")))
    (folder / "vmlinux").symlink_to(next(root.glob("boot/vmlinux-*")))


def fetch_objects(folder: Path) -> None:
    """Makes `objects`, with DWARF and GCC's CTF, and `objects-ctf`, with the CTF alone."""
    if (folder / "objects-ctf").exists():
        return
    work = folder / "source"
    unpack(SOURCE_PACKAGE, work)
    tarball = next(work.glob("usr/src/linux-source-*.tar.xz"))
    print("compiling part of the kernel, which takes about 15 processor minutes", flush=True)
    for command in (
        ["tar", "--strip-components=1", "-xf", str(tarball)],
        ["make", "-s", "x86_64_defconfig"],
        ["scripts/config", "-e", "UNWINDER_FRAME_POINTER", "-d", "UNWINDER_ORC", "-d", "WERROR"],
        ["make", "-s", "olddefconfig"],
        ["make", "-s", f"-j{os.cpu_count()}", "KCFLAGS=-g -gctf", *SUBSYSTEMS],
    ):
        subprocess.run(command, cwd=work, check=True)

    (folder / "objects").mkdir(exist_ok=True)
    (work / "stripped").mkdir()
    for path in (path for subsystem in SUBSYSTEMS for path in work.glob(f"{subsystem}**/*.o")):
        name = "_".join(path.relative_to(work).parts)
        if path.with_suffix(".c").exists():
            shutil.copy(path, folder / "objects" / name)
            subprocess.run(["strip", "-g", "-o", work / "stripped" / name, path], check=True)
    (work / "stripped").rename(folder / "objects-ctf")
    shutil.rmtree(work)
