"""ctfdump --svg."""

from xml.etree import ElementTree

from support.harness import Case

SVG = "{http://www.w3.org/2000/svg}"


class Pictures(Case):
    def draw(self, *words):
        return ElementTree.fromstring(self.quietly("ctfdump", "--svg", *words))

    def spans(self, *words):
        """Each one's description, and the bits that it covers in rows of 8 bytes."""
        found = self.draw(*words).findall(f"{SVG}rect[{SVG}title]")
        return [(each[0].text, round(float(each.get("width")) / 12)) for each in found]

    def test_every_bit_is_drawn_once(self):
        self.compile(
            "x", "struct s { unsigned a : 3; long b; char c; } v; union u { char c; int i; } u;"
        )
        expected = [
            ("unsigned int a:3: 3 bits at 0", 3),
            ("unused: 29 bits at 0", 29),
            ("hole: 4 bytes at 4", 32),
            ("long int b: 8 bytes at 8", 64),
            ("char c: 1 byte at 16", 8),
            ("padding: 7 bytes at 17", 56),
        ]
        self.assertEqual(self.spans("--type=s", "x.o"), expected)
        self.assertEqual(
            sum(bits for _, bits in self.spans("--type=s", "--reorganize", "x.o")), 128
        )
        self.assertEqual([bits for _, bits in self.spans("--type=u", "x.o")], [8, 24, 32])
        self.fails("'int' is no struct or union", "ctfdump", "--svg", "--type=int", "x.o")

    def test_cache_lines_and_a_huge_member(self):
        self.compile("x", "struct s { char a[1L << 40]; int b; } *v;")
        texts = [each.text for each in self.draw("--type=s", "--cacheline=128", "x.o")]
        self.assertLess(len(texts), 30)
        self.assertIn(f"cache line {1 << 33}", texts)

    def test_names_stay_text(self):
        self.compile("x", "struct sAAAAAAAAAAAAAAA { long mBBBBBBBBBBBBBBB; } v;")
        hostile = b"<a>&'\"\x01\xff\xef\xbf\xbf]]>\n"
        content = self.read("x.o").replace(b"A" * 15, hostile).replace(b"B" * 15, hostile)
        self.write("x.o", content)
        picture = self.draw("--type=struct s*", "x.o")
        self.assertEqual(picture.findall(f".//{SVG}a"), [])
        self.assertIn("long int m<a>&'\"\\x01\\xff", "".join(picture.itertext()))
