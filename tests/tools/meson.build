modules = [
  'sun_builds',
]
if is_plain_build
  modules += ['layers', 'manners', 'manual']
endif
