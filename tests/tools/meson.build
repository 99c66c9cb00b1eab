modules = ['packaging', 'folders', 
  'sun_builds',
]
if is_plain_build
  modules += ['layers', 'manual', 'messages', 'static_libraries', 'word_files']
endif
