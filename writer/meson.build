writer_sources = files(
  'deflate.c',
  'dict.c',
  'family.c',
  'gnu_symbols.c',
  'output_file.c',
  'save.c',
  'section_plan.c',
  'section_removal.c',
  'slots.c',
  'string_table.c',
  'sun_symbols.c',
  'types.c',
)
writer = static_library('writer', writer_sources, dependencies: common)
