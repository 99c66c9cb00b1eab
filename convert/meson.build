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
  'converter.c',
  'dwarf/abbrev.c',
  'dwarf/attribute.c',
  'dwarf/debug_files.c',
  'dwarf/direct_reader.c',
  'dwarf/dwarf_file.c',
  'dwarf/entry.c',
  'dwarf/libdwarf_api.c',
  'dwarf/libdwarf_reader.c',
  'dwarf/location.c',
  'dwarf/relocate.c',
  'dwarf/sections.c',
  'dwarf/unit_reader.c',
  'input.c',
  'translate/base_types.c',
  'translate/byte_order.c',
  'translate/mend.c',
  'translate/symbol_names.c',
  'translate/symbols.c',
  'translate/translator.c',
)
convert = static_library('convert', convert_sources, dependencies: [common, libdwarf])
