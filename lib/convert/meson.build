lib_sources += files(
  'builtin_ranges.c',
  'convert.c',
  'job.c',
  'library.c',
  'modules.c',
  'verdict.c',
)
