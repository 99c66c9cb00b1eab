project('example', 'c', default_options: ['debug=true'])

sources = ['main.c', 'trace.c']
compiled = static_library('compiled', sources, build_by_default: false)
objects = []
foreach source : sources
  objects += custom_target(
    input: compiled.extract_objects(source),
    output: source.underscorify() + '.o',
    command: ['ctfconvert', '--exclude-from-link', '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach

custom_target(
  input: [executable('linked', objects), objects],
  output: 'prog',
  command: ['sh', '-c', 'cp "$1" "$0" && shift && ctfmerge -o "$0" "$@"', '@OUTPUT@', '@INPUT@'],
  build_by_default: true,
)
