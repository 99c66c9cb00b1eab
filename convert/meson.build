# Debian 12's libdwarf has no pkg-config file, and keeps its headers in a folder. The BSDs' own
# library of that name cannot take sections from memory.
wanted = get_option('libdwarf')
libdwarf = dependency('libdwarf', required: wanted.disabled() ? wanted : false)
libdwarf_in_folder = not libdwarf.found() and cc.has_header('libdwarf/libdwarf.h')
if not libdwarf.found()
  libdwarf = cc.find_library('dwarf', required: wanted)
endif
has_libdwarf = wanted.require(
  libdwarf.found() and cc.has_function('dwarf_object_init_b', dependencies: libdwarf),
  error_message: 'this libdwarf lacks dwarf_object_init_b()',
).allowed()
libdwarf = declare_dependency(
  dependencies: has_libdwarf ? libdwarf : [],
  compile_args: [
    '-DHAVE_LIBDWARF=@0@'.format(has_libdwarf.to_int()),
    '-DLIBDWARF_IN_FOLDER=@0@'.format(libdwarf_in_folder.to_int()),
  ],
)

convert_sources = files(
  'converter.c',
  'dwarf/abbrev.c',
  'dwarf/arrival.c',
  'dwarf/attribute.c',
  'dwarf/body.c',
  'dwarf/debug_files.c',
  'dwarf/direct_reader.c',
  'dwarf/dwarf_file.c',
  'dwarf/entry.c',
  'dwarf/facts.c',
  'dwarf/location.c',
  'dwarf/outline.c',
  'dwarf/relocate.c',
  'dwarf/sections.c',
  'dwarf/unit_reader.c',
  'input.c',
  'translate/annotations.c',
  'translate/base_types.c',
  'translate/byte_order.c',
  'translate/forms.c',
  'translate/mend.c',
  'translate/passing.c',
  'translate/readings.c',
  'translate/repeats.c',
  'translate/symbol_names.c',
  'translate/symbols.c',
  'translate/translator.c',
)
if has_libdwarf
  convert_sources += files('dwarf/libdwarf_api.c', 'dwarf/libdwarf_reader.c')
endif
convert = static_library('convert', convert_sources, pic: true, dependencies: [common, libdwarf])
