reader_sources = files(
  'ctf/container.c',
  'ctf/decode.c',
  'ctf/import.c',
)
reader = static_library('reader', reader_sources, dependencies: common)
