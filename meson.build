project(
  'ctfkit',
  'c',
  version: '0.1.0',
  license: 'BSD-2-Clause',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')

threads = dependency('threads')
iconv = dependency('iconv')
zlib = dependency('zlib')
zstd = dependency('libzstd', required: get_option('zstd'))
lzma = dependency('liblzma', required: get_option('xz'))
libelf = dependency('libelf', required: false)
if not libelf.found()
  libelf = cc.find_library('elf', has_headers: 'gelf.h')
endif
# XXH3 is inlined, so only the header is needed.
xxhash = dependency('libxxhash').partial_dependency(compile_args: true, includes: true)

default_format = get_option('default_format')
if default_format == 'auto'
  default_format = {'freebsd': 'freebsd', 'netbsd': 'netbsd', 'sunos': 'illumos'}.get(
    host_machine.system(),
    'gnu',
  )
endif

defines = [
  '-D_GNU_SOURCE',
  '-DCTFKIT_VERSION="@0@"'.format(meson.project_version()),
  '-DDEFAULT_FORMAT=format_' + default_format,
  '-DHAVE_LZMA=@0@'.format(lzma.found().to_int()),
  '-DHAVE_ZSTD=@0@'.format(zstd.found().to_int()),
]
foreach function, header : {
  'copy_file_range': 'unistd.h',
  'renameat2': 'stdio.h',
  'sched_getaffinity': 'sched.h',
}
  found = cc.has_header_symbol(header, function, args: '-D_GNU_SOURCE')
  defines += '-DHAVE_@0@=@1@'.format(function.to_upper(), found.to_int())
endforeach
add_project_arguments(defines, '-Wconversion', '-Wshadow', '-Wvla', language: 'c')
# The programs and the library share their objects. Hidden functions can be inlined despite -fPIC.
add_project_arguments('-fvisibility=hidden', language: 'c')

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

root = include_directories('.')

subdir('common')
subdir('convert')
subdir('reader')
subdir('merge')
subdir('writer')
subdir('inspect')
subdir('lib')
subdir('tools')
subdir('tools/ctfcc')

# Defined here so that the programs lie at the top of the build folder.
stages = [tools, api, lib, inspect, convert, reader, merge, writer]
programs = []
foreach name : program_names
  programs += executable(
    name,
    'tools' / name + '.c',
    link_with: stages,
    dependencies: [common, libdwarf],
    install: true,
  )
endforeach
programs += executable(
  'ctfcc',
  launcher_sources,
  link_with: stages,
  dependencies: [common, libdwarf],
  install: true,
)

subdir('docs')
subdir('tests')
