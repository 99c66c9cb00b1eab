merge_sources = files(
  'assemble.c',
  'bind.c',
  'expand.c',
  'fold.c',
  'gather.c',
  'mark.c',
  'merger.c',
  'place.c',
  'refine.c',
  'shaper.c',
  'untangle.c',
  'view.c',
  'vote.c',
)
merge = static_library('merge', merge_sources, dependencies: common)
