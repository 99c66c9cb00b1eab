lib_sources += files(
  'base.c',
  'coverage.c',
  'inputs.c',
  'loader.c',
  'unit_map.c',
)
