# Debian 12's libdwarf has no pkg-config file, and keeps its headers in a folder.
libdwarf = dependency('libdwarf', required: false)
libdwarf_in_folder = not libdwarf.found() and cc.has_header('libdwarf/libdwarf.h')
if not libdwarf.found()
  libdwarf = cc.find_library('dwarf')
endif
libdwarf = declare_dependency(
  dependencies: libdwarf,
  compile_args: '-DLIBDWARF_IN_FOLDER=@0@'.format(libdwarf_in_folder.to_int()),
)

convert_sources = files(
  'abbrev.c',
  'attribute.c',
  'base_types.c',
  'builtin_ranges.c',
  'byte_order.c',
  'converter.c',
  'coverage.c',
  'debug_files.c',
  'direct_reader.c',
  'dwarf_file.c',
  'entry.c',
  'input.c',
  'libdwarf_api.c',
  'libdwarf_reader.c',
  'location.c',
  'mend.c',
  'modules.c',
  'options.c',
  'relocate.c',
  'sections.c',
  'symbol_names.c',
  'symbols.c',
  'translator.c',
  'unit_reader.c',
  'verdict.c',
)
convert = static_library('convert', convert_sources, dependencies: [common, libdwarf])
