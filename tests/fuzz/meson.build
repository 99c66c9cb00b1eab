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

heap_maps = static_library(
  'heap-maps',
  files('heap_maps.c', '../../common/base/file.c'),
  c_args: ['-Dmmap=heap_map', '-Dmunmap=heap_unmap'],
  dependencies: common,
)

more_sources = {
  'archive': [],
  'baseline': [],
  'btf': [],
  'command_line': files('../../tools/ctfcc/invocation.c', '../../tools/ctfcc/programs.c', '../../tools/ctfcc/words.c'),
  'core': [],
  'debug_file': [],
  'dictionary': [],
  'dwarf': [],
  'library': files('../library/describe.c'),
  'round_trip': [],
  'suppressions': [],
  'symbol_list': [],
}
foreach name, sources : more_sources
  executable(
    'fuzz-' + name,
    [name + '.c', 'driver.c', sources],
    include_directories: '../../lib/api/include',
    # The library keeps its own list of mappings, so it gets the real ones.
    link_whole: name == 'library' ? [] : heap_maps,
    link_with: [mains, stages],
    link_args: '-fsanitize=fuzzer',
    dependencies: [common, libdwarf],
  )
endforeach
