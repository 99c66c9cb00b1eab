reader_sources = files(
  'base.c',
  'btf/container.c',
  'btf/decode.c',
  'btf/distilled.c',
  'btf/records.c',
  'ctf/container.c',
  'ctf/decode.c',
  'dimensions.c',
  'import.c',
  'normalise.c',
  'parent.c',
  'reader.c',
  'sources.c',
  'symbols.c',
  'types.c',
  'types_open.c',
)
reader = static_library('reader', reader_sources, pic: true, dependencies: common)
