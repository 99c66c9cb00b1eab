# The same merger with hashes of a few bits: these three files replace their twins in the libraries.
short_hash = executable(
  'ctfmerge-short-hash',
  files('../common/base/intern.c', '../merge/ctfmerge.c', '../merge/gather.c', '../merge/shaper.c'),
  c_args: '-DHASH_MASK=0xf',
  link_with: [merge, writer],
  dependencies: common,
  build_by_default: false,
)

if get_option('fuzz')
  subdir('fuzz')
endif
