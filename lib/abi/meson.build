lib_sources += files('dwarf_types.c', 'load.c')
