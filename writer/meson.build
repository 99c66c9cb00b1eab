writer_sources = files(
  'ctf/deflate.c',
  'ctf/dict.c',
  'ctf/family.c',
  'ctf/gnu_symbols.c',
  'ctf/slots.c',
  'ctf/string_table.c',
  'ctf/sun_symbols.c',
  'ctf/types.c',
  'elf/ar_rewrite.c',
  'elf/save.c',
  'elf/section_plan.c',
  'elf/section_removal.c',
  'output_file.c',
)
writer = static_library('writer', writer_sources, dependencies: common)
