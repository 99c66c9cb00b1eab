tools_sources = files(
  'abi_gate.c',
  'cli/arguments.c',
  'cli/debug_folders.c',
  'cli/loss_report.c',
  'cli/messages.c',
  'cli/meter.c',
  'cli/output_options.c',
  'cli/stats.c',
  'convert_batch.c',
  'coverage.c',
  'query_options.c',
)
tools = static_library('tools', tools_sources, dependencies: [common, libdwarf])

# Each is one file here.
program_names = ['ctfconvert', 'ctfmerge', 'ctfdump', 'ctfdiff', 'btfconvert', 'ctf2dwarf']
