"""BTF from producers that are not ours."""

from support import harness

TAGS = """
#define TYPE(text) __attribute__((btf_type_tag(text)))
#define DECL(text) __attribute__((btf_decl_tag(text)))
"""

# With pahole, this has every kind but VAR and DATASEC; with Clang, all but ENUM64.
SAMPLE = """
enum sign { LESS = -1, MORE }; union opaque;
struct node {
    int few:3 DECL("narrow"); unsigned many:20; int TYPE("user") *user; const char *volatile text;
    float weight; short grid[2][3]; union opaque *restrict opaque; enum sign sign; _Bool seen;
    union { char byte; long word; }; void (*visit)(struct node *, ...);
};
typedef struct node node; node root DECL("first"); static int calls;
DECL("entry") int walk(node *from, int depth DECL("small")) { return depth + calls++; }
"""
WIDE = "enum all { ALL = ~0ULL } all; enum least { LEAST = -0x7fffffffffffffff - 1 } least;"


class Case(harness.Case):
    def clang(self, name: str, source: str = SAMPLE, target: str = "bpfel") -> str:
        return self.compile(name, TAGS + source, f"--target={target}", "-O2", cc="clang")

    def pahole(self, name: str, source: str = SAMPLE + WIDE, base: str = "") -> str:
        """Writes the raw file NAME, and leaves NAME.o with only DWARF."""
        options = ["--btf_gen_floats", *([f"--btf_base={base}"] if base else [])]
        compiled = self.compile(name, TAGS + source, cc="clang")
        self.call("pahole", f"--btf_encode_detached={name}", *options, compiled)
        return name

    def embed(self, name: str, sections: dict[str, bytes]) -> str:
        """Makes an object with these sections."""
        for section, content in sections.items():
            self.write(section, content)
        options = [f"--add-section={section}={section}" for section in sections]
        self.call("objcopy", *options, self.compile("empty", "", "-g0"), name)
        return name
