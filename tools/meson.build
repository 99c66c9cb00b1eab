tools_sources = files(
  'cli/arguments.c',
  'cli/output_options.c',
  'cli/progress.c',
  'cli/stats.c',
  'convert_options.c',
  'merge_options.c',
)
tools = static_library('tools', tools_sources, dependencies: [common, libdwarf])
