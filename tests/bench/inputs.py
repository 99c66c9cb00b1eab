"""The large real inputs, from the distribution's packages. Each is fetched once."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Sequence

ROOT = Path(__file__).resolve().parents[2]
DEBUG_PACKAGE = "linux-image-cloud-amd64-dbg"
ARM64_PACKAGE = r"linux-image-\d.*-cloud-arm64-dbg"
SOURCE_PACKAGE = "linux-source"
SUBSYSTEMS = ["fs/", "kernel/", "mm/", "net/core/", "net/ipv4/"]


def versioned(metapackage: str) -> str:
    listed = subprocess.run(["apt-cache", "depends", metapackage], capture_output=True, text=True)
    found: list[str] = re.findall(r"Depends: (linux-(?:image|source)-\d\S+)", listed.stdout)
    if not found:
        raise SystemExit(f"apt knows no {metapackage}: this needs Debian, after apt-get update")
    return found[0]


def unpack(package: str, folder: Path, options: Sequence[str] = ()) -> None:
    """Installs nothing."""
    print(f"fetching {package}", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    subprocess.run(["apt-get", "-qq", *options, "download", package], cwd=folder, check=True)
    (archive,) = folder.glob("*.deb")
    subprocess.run(["dpkg-deb", "--extract", archive, folder], check=True)
    archive.unlink()


def link_kernel(folder: Path, suffix: str) -> None:
    root = folder / f"debug{suffix}/usr/lib/debug"
    (folder / f"modules{suffix}").unlink(missing_ok=True)
    (folder / f"modules{suffix}").symlink_to(next(root.glob("lib/modules/*/kernel")))
    (folder / f"vmlinux{suffix}").symlink_to(next(root.glob("boot/vmlinux-*")))


def fetch_kernel(folder: Path) -> None:
    """Makes `vmlinux` and `modules`."""
    if not (folder / "vmlinux").exists():
        unpack(versioned(DEBUG_PACKAGE), folder / "debug")
        link_kernel(folder, "")


def fetch_clang_kernel(folder: Path) -> None:
    """Makes `vmlinux-clang`. No distribution ships one, so it is that of `./dev kernel clang`."""
    if (folder / "vmlinux-clang").exists():
        return
    subprocess.run([ROOT / "dev", "kernel", "clang"], check=True)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(max(ROOT.glob("build/linux-*-clang/linux/vmlinux")), folder / "vmlinux-clang")


def fetch_arm64_kernel(folder: Path) -> None:
    """The same with `-arm64`, by a private list of packages, which leaves the system's alone."""
    if (folder / "vmlinux-arm64").exists():
        return
    apt = folder / "apt-arm64"
    (apt / "partial").mkdir(parents=True, exist_ok=True)
    options = ["-oAPT::Architecture=arm64", "-oAPT::Architectures=arm64"]
    options += ["-oDir::State::status=/dev/null", f"-oDir::State::Lists={apt}"]
    options += [f"-oDir::Cache={apt}"]
    subprocess.run(["apt-get", "-qq", *options, "update"], check=True)
    names = subprocess.check_output(["apt-cache", *options, "pkgnames", "linux-image"], text=True)
    found = [name for name in names.split() if re.fullmatch(ARM64_PACKAGE, name)]
    if not found:
        raise SystemExit(f"apt knows no {ARM64_PACKAGE}: this needs Debian")
    latest = max(found, key=lambda name: [int(number) for number in re.findall(r"\d+", name)])
    unpack(latest, folder / "debug-arm64", options)
    shutil.rmtree(apt)
    link_kernel(folder, "-arm64")


def fetch_objects(folder: Path) -> None:
    """Makes `objects`, with DWARF and GCC's CTF, and `objects-ctf`, with the CTF alone."""
    if (folder / "objects-ctf").exists():
        return
    work = folder / "source"
    unpack(versioned(SOURCE_PACKAGE), work)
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
