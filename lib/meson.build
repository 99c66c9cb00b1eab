lib_sources = files(
  'convert/builtin_ranges.c',
  'convert/modules.c',
  'convert/verdict.c',
  'merge/base.c',
  'merge/coverage.c',
  'merge/inputs.c',
  'merge/loader.c',
  'merge/unit_map.c',
)
lib = static_library('lib', lib_sources, dependencies: [common, libdwarf])
