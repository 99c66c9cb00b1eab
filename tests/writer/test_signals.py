"""A signal may come at any moment of writing."""

import os
import signal

from support import harness

STOP = """
#include <signal.h>
#include <stdlib.h>
int rename() { return raise(atoi(getenv("SIGNAL"))); }
int renameat2() { return rename(); }
"""


class Signals(harness.Case):
    def setUp(self):
        super().setUp()
        self.compile("a", "struct apple { int pips; } apple; int peel(void) { return apple.pips; }")

    def test_no_signal_leaves_a_temporary_file(self):
        self.call("gcc", "-shared", "-o", "stop.so", self.compile("stop", STOP, "-fPIC"))
        self.quietly("ctfconvert", "-o", "done.o", "a.o")
        self.write("folder/a.o", self.read("a.o"))
        for number in (signal.SIGUSR1, signal.SIGALRM, signal.SIGPWR, signal.SIGRTMAX):
            for command in ("ctfconvert folder/a.o", "ctfdump -u folder/saved done.o"):
                env = {"LD_PRELOAD": self.dir / "stop.so", "SIGNAL": str(int(number))}
                self.call("env", "--default-signal", *command.split(), env=env, status=-number)
                self.assertEqual(os.listdir(self.dir / "folder"), ["a.o"])
                self.assertEqual(self.read("folder/a.o"), self.read("a.o"))
