lib_sources += files('core.c', 'debug_file.c', 'own_symbols.c', 'symbol_list.c')
