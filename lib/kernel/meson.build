lib_sources += files('builtin_ranges.c', 'modules.c')
