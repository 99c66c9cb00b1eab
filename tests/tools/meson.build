modules = [
  'sun_builds',
]
if is_plain_build
  modules += ['manual']
endif
