has_libdwarf = usable['libdwarf']['library'].found()
libdwarf = declare_dependency(
  dependencies: usable['libdwarf']['library'],
  compile_args: [
    '-DHAVE_LIBDWARF=@0@'.format(has_libdwarf.to_int()),
    '-DLIBDWARF_IN_FOLDER=@0@'.format(usable['libdwarf']['header'].contains('/').to_int()),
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
  'dwarf/unrelocated.c',
  'input.c',
  'source_list.c',
  'translate/annotations.c',
  'translate/atomics.c',
  'translate/base_types.c',
  'translate/byte_order.c',
  'cache/keys.c',
  'translate/mend.c',
  'translate/passing.c',
  'cache/packing.c',
  'cache/repeats.c',
  'translate/symbol_names.c',
  'translate/symbols.c',
  'translate/translator.c',
  'translate/type_units.c',
)
if has_libdwarf
  convert_sources += files('dwarf/libdwarf_api.c', 'dwarf/libdwarf_reader.c')
endif
convert = static_library('convert', convert_sources, pic: true, dependencies: [common, libdwarf])
