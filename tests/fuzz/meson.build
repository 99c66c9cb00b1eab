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

foreach name : ['archive', 'btf', 'dictionary', 'dwarf', 'round_trip']
  executable(
    'fuzz-' + name,
    name + '.c',
    link_whole: driver,
    link_with: [mains, stages],
    link_args: '-fsanitize=fuzzer',
    dependencies: [common, libdwarf],
  )
endforeach
