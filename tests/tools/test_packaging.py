"""The manual's recipes for packages, run by dpkg-buildpackage and rpmbuild."""

import re
import shutil

from support import harness
from support.debuggers import DebuggerCase

MAKEFILE = """
server: server.c
\t$(CC) $(CFLAGS) -g -Wl,--build-id,--export-dynamic-symbol=request -o $@ $<
install: server
\tinstall -D server $(DESTDIR)/usr/bin/server
"""
CONTROL = """Source: demo
Maintainer: ctfkit <root@localhost>
Build-Depends: debhelper-compat (= 13)
Rules-Requires-Root: no

Package: demo
Architecture: any
Description: A test
"""
CHANGELOG = """demo (1) unstable; urgency=low

  * A test.

 -- ctfkit <root@localhost>  Thu, 01 Jan 2026 00:00:00 +0000
"""
# It runs find-debuginfo as Fedora does, in old and new versions of rpm alike.
SPEC = """Name: demo
Version: 1
Release: 1
Summary: A test
License: BSD
%global _include_minidebuginfo 1
%undefine _enable_debug_packages
%global __debug_package 1
%global _unpackaged_files_terminate_build 0
%description
%prep
%setup -c -T
cp %{{_topdir}}/Makefile %{{_topdir}}/server.c .
%build
make
{recipe}
%files
/usr/bin/server
"""


def recipe(language):
    page = (harness.ROOT / "docs/recipes.md").read_text()
    return re.search(rf"^```{language}\n(.*?)^```$", page, re.M | re.S)[1]


class Packaging(DebuggerCase):
    def add_source(self, folder):
        self.write(f"{folder}/Makefile", MAKEFILE)
        shutil.copy(harness.ROOT / "docs/example/server.c", self.dir / folder)

    def check_shipped(self):
        program = "root/usr/bin/server"
        self.assertNotRegex(self.quietly("readelf", "-SW", program), r"\.symtab|\.debug_info")
        self.dump_core(program)
        self.call("ctf2dwarf", "--debug-dir=debug", "core")
        self.assertEqual(self.values(["request->peer.port"], program, "core"), ["8080"])

    def test_debian(self):
        self.add_source("demo")
        self.write("demo/debian/control", CONTROL)
        self.write("demo/debian/changelog", CHANGELOG)
        rules = "#!/usr/bin/make -f\n" + recipe("makefile")
        self.write("demo/debian/rules", rules).chmod(0o755)
        self.call("sh", "-c", "cd demo && dpkg-buildpackage -b -d --no-sign")
        self.call("dpkg-deb", "--extract", next(self.dir.glob("demo_1_*.deb")), "root")
        self.check_shipped()

    def test_rpm(self):
        self.add_source(".")
        self.write("demo.spec", SPEC.format(recipe=recipe("spec")))
        self.call("rpmbuild", "-bb", "--define", f"_topdir {self.dir}", "demo.spec")
        package = next(self.dir.glob("RPMS/*/demo-1-*.rpm"))
        self.call("sh", "-c", f"mkdir root && rpm2cpio {package} | cpio -id -D root")
        self.check_shipped()
        self.assertIn(".gnu_debugdata", self.quietly("readelf", "-SW", "root/usr/bin/server"))
        self.assertIn(" in main ", self.gdb(["backtrace"], "root/usr/bin/server", "core"))
