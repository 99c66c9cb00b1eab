common_sources = files(
  'base/buffer.c',
  'base/error.c',
  'base/file.c',
  'base/inflate.c',
  'base/intern.c',
  'base/map.c',
  'base/memory.c',
  'base/name_tape.c',
  'base/parallel.c',
  'base/progress.c',
  'base/recovery.c',
  'base/string_pool.c',
  'base/temporary.c',
  'base/unicode.c',
  'base/unpack.c',
  'base/word_file.c',
  'elf/ar.c',
  'elf/elf_file.c',
  'elf/elf_symbols.c',
  'format/ctf.c',
  'format/format.c',
  'format/lower.c',
  'format/lower_btf.c',
  'format/lower_facts.c',
  'format/machcpu.c',
  'model/graph.c',
  'model/losses.c',
  'model/symtab.c',
)
common_libraries = [threads, iconv, zlib, zstd, lzma, libelf, xxhash]

common_library = static_library(
  'common',
  common_sources,
  pic: true,
  include_directories: root,
  dependencies: common_libraries,
)
common = declare_dependency(
  link_with: common_library,
  include_directories: root,
  dependencies: common_libraries,
)
