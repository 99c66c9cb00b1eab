project('example', 'c', default_options: ['debug=true'])

linked = executable('linked', 'main.c', link_with: static_library('trace', 'trace.c'))
custom_target(
  input: linked,
  output: 'prog',
  command: ['ctfconvert', '-o', '@OUTPUT@', '@INPUT@'],
  build_by_default: true,
)
