"""What the programs print, and where."""

from support import harness

CONTROLS = "\x1b[m\u009b\u202e"


class Messages(harness.Case):
    def setUp(self):
        super().setUp()
        self.compile("a", "struct apple { int pips; } apple; int peel(void) { return apple.pips; }")

    def test_names_cannot_steer_the_terminal(self):
        name = f"marker{CONTROLS}"
        self.compile("e", f"enum wide {{ {'m' * len(name.encode())} = 1LL << 40 }} wide;")
        self.write(name, self.read("e.o").replace(b"m" * len(name.encode()), name.encode()))
        result = self.call("ctfconvert", "-v", "--stats", name)
        for text in (
            result.stdout,
            result.stderr,
            self.call("ctfdump", name + "x", status=1).stderr,
        ):
            self.assertIn(r"marker\x1b[m\xc2\x9b\xe2\x80\xae", text)
            self.assertTrue(text.isascii() and "\x1b" not in text, text)

    def test_statistics_stay_out_of_the_output(self):
        self.quietly("ctfconvert", "--raw", "-o", "plain", "a.o")
        said = self.call(
            "sh", "-c", "ctfconvert --stats --raw -o /dev/stdout a.o | cat >piped"
        ).stderr
        self.assertEqual(self.read("piped"), self.read("plain"))
        self.assertIn("ledger:", said)
