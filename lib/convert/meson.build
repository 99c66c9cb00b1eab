lib_sources += files('convert.c', 'job.c', 'static_library.c', 'verdict.c')
