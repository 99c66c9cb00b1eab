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
# The same question in disguise: which codec it has, or whether it has a version of CTF.
ASKS_FOR_A_CODEC = r"codec [=!]=|!(?:\w+->)+ctf(?![\w-])|\(\w[\w>-]*->ctf\)\n|->ctf (?:&&|\|\||\?)"
# These work on a format's own records, so they must know which it is.
READS_RECORDS = re.compile(r"(reader|writer)/[cb]tf/|inspect/(listing/|check/|core/records)")


def sources(*folders):
    return [path for folder in folders for path in sorted((ROOT / folder).rglob("*.[ch]"))]


def own_options():
    tables = "".join(path.read_text() for path in sources("tools"))
    names = re.findall(r"""\{(?:'.'|OPTION_\w+), "([\w-]+)",""", tables)
    return {f"--{name}" for name in names} | {f"-{c}" for c in re.findall(r"\{'(.)',", tables)}


def faults(name, text, options):
    """What the file of that name should not have."""
    folder = name.split("/")[0]
    strings = " ".join(each for each in TOKEN.findall(text) if each[0] == '"')
    included = set(re.findall(r'^#include "(\w+)/', text, re.M))
    found = sorted(included - MAY_INCLUDE[folder] - {folder})
    code = TOKEN.sub("", text)
    found += re.findall(NAMES_A_FORMAT, code)
    if not READS_RECORDS.match(name):
        found += re.findall(ASKS_FOR_A_CODEC, code)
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
                name = str(path.relative_to(ROOT))
                self.assertEqual(faults(name, path.read_text(), options), [], path)

    def test_each_rule_can_be_broken(self):
        broken = {
            '#include "writer/writer.h"': "writer",
            'fputs("x", stderr);': "stderr",
            "exit(1);": "exit",
            'error_set(err, "give --raw");': "--raw",
            'error_set(err, "name it with -p");': "-p",
            "if (format == &format_gnu)": "== &format_gnu",
            "if (format->codec == CODEC_BTF)": "codec ==",
            "if (!image->format->ctf)": "!image->format->ctf",
            "if (image->ctf)\n": "(image->ctf)\n",
            'name = format->ctf ? "CTF" : "BTF";': "->ctf ?",
        }
        for text, fault in broken.items():
            self.assertEqual(faults("merge/vote.c", text, own_options()), [fault])
