lib_sources += files(
  'base.c',
  'coverage.c',
  'inputs.c',
  'merge.c',
  'unit_map.c',
)
