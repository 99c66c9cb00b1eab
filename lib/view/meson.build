lib_sources += files('view.c')
