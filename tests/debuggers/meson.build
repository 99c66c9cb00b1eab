modules = ['values', 'debug_files', 'cores', 'symbol_lists']
