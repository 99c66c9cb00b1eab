lib_sources += files(
  'base.c',
  'copy_check.c',
  'coverage.c',
  'inputs.c',
  'merge.c',
  'unit_map.c',
)
