reader_sources = files(
  'btf/census.c',
  'btf/container.c',
  'btf/decode.c',
  'btf/excerpt.c',
  'btf/outline.c',
  'btf/records.c',
  'ctf/container.c',
  'ctf/decode.c',
  'ctf/dimensions.c',
  'import.c',
  'parent.c',
  'reader.c',
  'sources.c',
  'symbols.c',
)
reader = static_library('reader', reader_sources, pic: true, dependencies: common)
