# Each target runs the programs' own main functions, renamed, on files that lie in the heap.
mains = []
foreach name : program_names
  mains += static_library(
    name + '-main',
    '../../tools' / name + '.c',
    c_args: '-Dmain=@0@_main'.format(name),
    dependencies: [common, libdwarf],
  )
endforeach

driver = static_library(
  'driver',
  files('driver.c', '../../common/base/file.c'),
  c_args: ['-Dmmap=heap_map', '-Dmunmap=heap_unmap'],
  dependencies: common,
)

# The library keeps its own list of mappings, so it gets the real ones.
plain_driver = static_library(
  'plain-driver',
  'driver.c',
  c_args: ['-Dmmap=heap_map', '-Dmunmap=heap_unmap'],
  dependencies: common,
)

more_sources = {
  'archive': [],
  'baseline': [],
  'btf': [],
  'command_line': files('../../tools/ctfcc/invocation.c', '../../tools/ctfcc/programs.c', '../../tools/ctfcc/words.c'),
  'dictionary': [],
  'dwarf': [],
  'library': files('../library/describe.c'),
  'round_trip': [],
  'suppressions': [],
}
foreach name, sources : more_sources
  executable(
    'fuzz-' + name,
    [name + '.c', sources],
    include_directories: '../../lib/api/include',
    link_whole: name == 'library' ? plain_driver : driver,
    link_with: [mains, stages],
    link_args: '-fsanitize=fuzzer',
    dependencies: [common, libdwarf],
  )
endforeach
