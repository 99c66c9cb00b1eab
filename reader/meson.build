reader_sources = files(
  'ctf/container.c',
  'ctf/decode.c',
  'import.c',
  'parent.c',
  'reader.c',
  'sources.c',
  'symbols.c',
)
reader = static_library('reader', reader_sources, dependencies: common)
