"""The stages keep to the rules of docs/architecture.md."""

import re
import unittest

from support.harness import ROOT

STAGES = ("convert", "reader", "merge", "writer", "inspect")
MAY_INCLUDE = {
    "common": set(),
    **{stage: {"common"} for stage in STAGES},
    "inspect": {"common", "reader"},
    "lib": {"common", *STAGES},
    "tools": {"common", "lib", *STAGES},
}
TOKEN = re.compile(r"""/\*.*?\*/|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""", re.S)
SPEAKS_OR_ENDS = (
    r"\b(stderr|stdout|(printf|vprintf|puts|putchar|perror|_?exit|_Exit|getenv)(?=\())\b"
)
NAMES_A_FORMAT = r"[=!]= &format_\w+|&format_\w+ [=!]="


def sources(*folders):
    return [path for folder in folders for path in sorted((ROOT / folder).rglob("*.[ch]"))]


def own_options():
    tables = "".join(path.read_text() for path in sources("tools"))
    names = re.findall(r"""\{(?:'.'|OPTION_\w+), "([\w-]+)",""", tables)
    return {f"--{name}" for name in names} | {f"-{c}" for c in re.findall(r"\{'(.)',", tables)}


def faults(folder, text, options):
    """What a file of that folder should not have."""
    strings = " ".join(each for each in TOKEN.findall(text) if each[0] == '"')
    included = set(re.findall(r'^#include "(\w+)/', text, re.M))
    found = sorted(included - MAY_INCLUDE[folder] - {folder})
    code = TOKEN.sub("", text)
    found += re.findall(NAMES_A_FORMAT, code)
    if folder in (*STAGES, "lib"):
        found += [match[0] for match in re.findall(SPEAKS_OR_ENDS, code)]
        # -g is also the compiler's, which a message may well name.
        found += sorted(set(re.findall(r'(?<=[ "])--?[\w-]+', strings)) & options - {"-g"})
    return found


class Layers(unittest.TestCase):
    def test_no_file_breaks_a_rule(self):
        options = own_options()
        for folder in MAY_INCLUDE:
            self.assertTrue(sources(folder), folder)
            for path in sources(folder):
                self.assertEqual(faults(folder, path.read_text(), options), [], path)

    def test_each_rule_can_be_broken(self):
        broken = {
            '#include "writer/writer.h"': "writer",
            'fputs("x", stderr);': "stderr",
            "exit(1);": "exit",
            'error_set(err, "give --raw");': "--raw",
            'error_set(err, "name it with -p");': "-p",
            "if (format == &format_gnu)": "== &format_gnu",
        }
        for text, fault in broken.items():
            self.assertEqual(faults("merge", text, own_options()), [fault])
