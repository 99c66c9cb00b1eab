lib_sources += files('core.c', 'debug_file.c', 'symbol_list.c')
