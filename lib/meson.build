lib_sources = files()
subdir('convert')
subdir('merge')
lib = static_library('lib', lib_sources, dependencies: [common, libdwarf])
