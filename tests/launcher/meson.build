modules = ['launcher']
if is_plain_build
  modules += ['build_systems']
endif
