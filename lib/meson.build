lib_sources = files('run.c')
subdir('convert')
subdir('merge')
lib = static_library('lib', lib_sources, dependencies: [common, libdwarf])
